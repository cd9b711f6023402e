#include "output/json.h"

#include "base/escape.h"
#include "profile/sample.h"

json_t *json_from_slice(struct slice text)
{
    CLEANUP(buffer_deinit) struct buffer valid = { 0 };

    escape_to_utf8(&valid, text);
    return json_stringn_nocheck(buffer_string(&valid), valid.len);
}

json_t *json_from_id(int32_t id)
{
    return id == ID_UNKNOWN ? json_null() : json_integer(id);
}

json_t *json_from_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

static int append_piece(const char *bytes, size_t len, void *out)
{
    buffer_append(out, (struct slice){ bytes, len });
    return 0;
}

void json_append(struct buffer *out, json_t *value)
{
    /* With 17 digits, 0.1 would come out as 0.10000000000000001. */
    if (json_dump_callback(memory_checked(value), append_piece, out,
                           JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)))
        memory_exhausted();
    json_decref(value);
}

void json_append_up_to_list(struct buffer *out, json_t *object, const char *key)
{
    json_append(out, object);
    out->len--;
    buffer_printf(out, ", \"%s\": [", key);
}
