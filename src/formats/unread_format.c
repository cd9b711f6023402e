#include "formats/unread_format.h"

#include "formats/json/json_kind.h"
#include "formats/line_cursor.h"

/* Each format shows this early, even below a prompt and a few messages. */
#define OPENING_LEN (4 * KIB)

#define USE_RECORDING "give it the recording itself, FILE.jfr"

/* Each event opens with `TYPE {` and its start time. Events that are thread dumps are read as such. */
static bool is_jfr_text(struct slice head)
{
    bool follows_type = false;

    for (struct slice rest = slice_head(head, OPENING_LEN); rest.len;) {
        struct slice line = slice_trim_start(take_line(&rest));

        if (follows_type && slice_starts_with(line, "startTime = "))
            return slice_find(head, "stackTrace = [") || !slice_find(head, "Full thread dump ");
        if (line.len)
            follows_type = slice_ends_with(line, " {");
    }
    return false;
}

static bool is_jfr_json_or_xml(struct slice head)
{
    head = slice_trim_start(slice_head(head, OPENING_LEN));
    if (slice_cut_prefix(&head, "{"))
        return slice_starts_with(slice_trim_start(head), "\"recording\"") && slice_find(head, "\"events\"");
    return slice_starts_with(head, "<?xml") && slice_find(head, "<recording") && slice_find(head, "<events>");
}

static const struct {
    bool (*recognise)(struct slice head);
    const char *title, *step;
} table[] = {
    { is_jfr_text, "the text of jfr print", USE_RECORDING },
    { is_jfr_json_or_xml, "the output of jfr print", USE_RECORDING },
};

static struct error *refusal(const char *title, const char *step)
{
    return error_create(ERROR_NO_PROFILE, "it is %s, which foldstack does not read; %s", title, step);
}

struct error *unread_format_refusal(struct slice head)
{
    const char *title, *step;

    for (size_t i = 0; i < ARRAY_LEN(table); i++) {
        if (table[i].recognise(head))
            return refusal(table[i].title, table[i].step);
    }
    return json_kind_is_unread(json_kind_of(head), &title, &step) ? refusal(title, step) : NULL;
}
