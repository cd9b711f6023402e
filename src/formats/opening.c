#include "formats/opening.h"

#include "formats/unread_format.h"

const struct folder_layout *opening_find_folder(const char *path)
{
    for (const struct format *const *format = formats; *format; format++) {
        if ((*format)->folder && (*format)->folder->recognise(path))
            return (*format)->folder;
    }
    return NULL;
}

const struct folder_layout *opening_find_folder_of(char *path)
{
    char *slash = strrchr(path, '/');

    for (const struct format *const *format = formats; slash && *format; format++) {
        const struct folder_layout *folder = (*format)->folder;

        if (!folder || strcmp(slash + 1, folder->main_file) != 0)
            continue;
        *slash = '\0';
        if (folder->recognise(path))
            return folder;
        *slash = '/';
    }
    return NULL;
}

static struct error *open_bytes(struct input *input, const char *path, bool must_be_regular)
{
    CLEANUP(buffer_deinit) struct buffer inner = { 0 };
    const struct folder_layout *folder = strcmp(path, "-") ? opening_find_folder(path) : NULL;

    if (!folder)
        return input_open_bytes(input, path, must_be_regular);
    buffer_printf(&inner, "%s/%s", path, folder->main_file);
    return input_open_bytes(input, buffer_string(&inner), true);
}

static const struct format *recognise_bytes(struct source *bytes)
{
    const struct format *const *format = formats;

    while (*format && !((*format)->recognise_bytes && (*format)->recognise_bytes(bytes)))
        format++;
    return *format;
}

static struct error *no_profile(struct slice head)
{
    if (slice_find_byte(head, '\0'))
        return error_create(ERROR_NO_PROFILE,
                            "it is no profile that foldstack knows, and holds NUL bytes; if it "
                            "is UTF-16 with no byte order mark, convert it with iconv");
    return error_create(ERROR_NO_PROFILE, "it is no profile that foldstack knows");
}

/* A crash dump ends a log of any length. Returns the format of the first dump in a file, or NULL. */
static const struct format *find_dump_in_log(const struct input *input)
{
    CLEANUP(buffer_deinit) struct buffer window = { 0 };
    size_t len = INPUT_HEAD_LEN;

    /* The windows overlap, so that one of them has a header together with its first frame. */
    for (uint64_t offset = 0; len == INPUT_HEAD_LEN;) {
        char *text = buffer_reserve(&window, len);
        struct error *error = input_read_at(input, offset += INPUT_HEAD_LEN / 8 * 7, text, &len);

        if (error) {
            /* Reading meets it again, and tells it. */
            error_destroy(error);
            return NULL;
        }
        for (const struct format *const *format = formats; *format; format++) {
            if ((*format)->shows_in_log && (*format)->shows_in_log((struct slice){ text, len }))
                return *format;
        }
    }
    return NULL;
}

/* The head shows no profile, but a dump may follow. */
static void settle_log(struct opening *opening, const struct input *input, struct slice head)
{
    bool goes_on = head.len == INPUT_HEAD_LEN && !slice_find_byte(head, '\0');
    const struct format *found = goes_on && input->is_seekable ? find_dump_in_log(input) : NULL;

    if (found)
        opening->format = found;
    if (goes_on && !input->is_seekable)
        opening->doubt = error_create(ERROR_NO_PROFILE,
                                      "it is no profile that foldstack knows; if it is a log with goroutines "
                                      "or backtraces after its first MiB, name them with --input-format");
    else
        opening->doubt = no_profile(head);
}

static struct error *recognise_text(struct opening *opening, const struct input *input, struct slice head)
{
    enum likelihood likelihood;
    struct error *refusal = unread_format_refusal(head);

    if (refusal)
        return refusal;
    opening->format = format_recognise(head, &likelihood);
    if (!opening->format)
        return no_profile(head);
    if (likelihood == FORMAT_UNPROVEN)
        settle_log(opening, input, head);
    if (opening->format->find_caveat)
        opening->caveat = opening->format->find_caveat(head);
    return NULL;
}

struct error *opening_open(struct opening *opening, struct input *input, const char *path)
{
    const struct format *named = opening->format;
    struct error *error = open_bytes(input, path, opening->must_be_regular);

    opening->format = NULL;
    if (error)
        return error;
    /* Telling slow text from a binary format could take a whole head of it. */
    bool is_slow_text = opening->is_live && input_shorten_head(input);
    if (!named)
        opening->format = is_slow_text ? NULL : recognise_bytes(input->text);
    else if (named->recognise_bytes && source_peek(input->text, 1).len)
        opening->format = named;
    if (opening->format)
        return NULL;
    input_decode_text(input);

    struct slice head = input_head(input);
    if (!slice_trim(head).len && head.len < INPUT_HEAD_LEN)
        return source_take_error(input->text);
    opening->format = named;
    error = named ? NULL : recognise_text(opening, input, head);

    const struct format *format = opening->format;
    const struct format *variant = format && format->find_variant ? format->find_variant(head) : NULL;
    opening->format = variant ? variant : format;
    return error;
}
