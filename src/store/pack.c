#include "store/pack.h"

#include <errno.h>

#include "base/hash.h"
#include "base/whole_file.h"

const char *pack_path(const struct pack *pack, struct buffer *path)
{
    path->len = 0;
    buffer_printf(path, "%s/.state/results/%s%s", pack->folder, pack->name,
                  pack->flags & PACK_IS_TEXT ? PACK_TEXT_SUFFIX : PACK_SUFFIX);
    return buffer_string(path);
}

int pack_read(const struct pack *pack, struct buffer *bytes)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    return whole_file_read(pack_path(pack, &path), bytes) ? 0 : errno;
}

static struct slice range_of(struct slice bytes, uint64_t offset, uint64_t size)
{
    return offset <= bytes.len && size <= bytes.len - offset ? slice_head(slice_skip(bytes, offset), size)
                                                             : SLICE("");
}

struct slice pack_dictionary(struct pack *pack, struct slice bytes)
{
    struct slice whole = SLICE("");

    for (int copy = 0; copy <= !!(pack->flags & PACK_HAS_COPY); copy++) {
        struct slice own =
            range_of(bytes, copy ? pack->dictionary_size + pack->records_size : 0, pack->dictionary_size);

        if (hash_slice(own) == pack->dictionary_hash)
            whole = own;
        else
            pack->is_flawed = true;
    }
    return whole;
}

struct slice pack_record(const struct part *part, struct slice bytes)
{
    return range_of(bytes, part->pack->dictionary_size + part->offset, part->size);
}
