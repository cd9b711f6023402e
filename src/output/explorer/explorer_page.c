#include "output/explorer/explorer_page.h"

#include <resolv.h>

#include "base/escape.h"

/* clang-format off */
static const unsigned char style[] = {
#include "output/explorer/page/page.css.inc"
}, body[] = {
#include "output/explorer/page/page.html.inc"
}, script[] = {
#include "output/explorer/page/main.js.inc"
};
/* clang-format on */

#define EMBEDDED(bytes) ((struct slice){ (const char *)(bytes), sizeof(bytes) })
/* A multiple of 3, so that only the last piece of base64 is padded. */
#define BYTES_PER_LINE THRESHOLD(3000, 30)

static const char *const column_names[COLUMN_COUNT] = {
    [COLUMN_NAMES] = "names",
    [COLUMN_COMMS] = "comms",
    [COLUMN_OVER_VALUES] = "over_values",
    [COLUMN_BY_VALUES] = "by_values",
    [COLUMN_OPERANDS] = "operands",
    [COLUMN_OPERANDS_BEFORE] = "operands_before",
    [COLUMN_VERDICT_WORDS] = "verdict_words",
    [COLUMN_OPTIONS] = "options",
    [COLUMN_CHILD_COUNTS] = "child_counts",
    [COLUMN_CALLEES] = "callees",
    [COLUMN_NEW_CALLEES] = "new_callees",
    [COLUMN_LEAF_NODE_STEPS] = "leaf_node_steps",
    [COLUMN_LEAF_FILES] = "leaf_files",
    [COLUMN_LEAF_LINES] = "leaf_lines",
    [COLUMN_LANE_PIDS] = "lane_pids",
    [COLUMN_LANE_TIDS] = "lane_tids",
    [COLUMN_LANE_CPUS] = "lane_cpus",
    [COLUMN_LANE_COMMS] = "lane_comms",
    [COLUMN_LEAVES] = "leaves",
    [COLUMN_WEIGHTS] = "weights",
    [COLUMN_WEIGHTS_BEFORE] = "weights_before",
    [COLUMN_COUNTS] = "counts",
    [COLUMN_LANES] = "lanes",
    [COLUMN_TICK_STEPS] = "tick_steps",
};

static void pack(struct buffer *packed, struct compressor *compressor, const char *name, struct slice bytes)
{
    CLEANUP(buffer_deinit) struct buffer head = { 0 };

    column_put_text(&head, slice_from_string(name));
    column_put(&head, bytes.len);
    buffer_append(packed, compressor_feed(compressor, buffer_slice(&head), false));
    buffer_append(packed, compressor_feed(compressor, bytes, false));
}

static void write_data(struct output_file *file, struct slice about, const struct columns *columns)
{
    struct compressor *compressor = compressor_create(COMPRESSION_GZIP);
    CLEANUP(buffer_deinit) struct buffer packed = { 0 };

    pack(&packed, compressor, "about", about);
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        pack(&packed, compressor, column_names[i], buffer_slice(&columns->of[i]));
    buffer_append(&packed, compressor_feed(compressor, SLICE(""), true));
    compressor_destroy(compressor);
    for (size_t at = 0; at < packed.len && output_file_drain(file); at += BYTES_PER_LINE) {
        size_t room = (size_t)2 * BYTES_PER_LINE;

        file->text.len +=
            (size_t)b64_ntop((const unsigned char *)packed.data + at, MIN_OF(BYTES_PER_LINE, packed.len - at),
                             buffer_reserve(&file->text, room), room);
        buffer_append_byte(&file->text, '\n');
    }
}

void explorer_page_write(struct output_file *file, struct slice title, struct slice about,
                         const struct columns *columns)
{
    struct buffer *out = &file->text;

    buffer_append_string(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                              "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                              "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
                              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                              "<link rel=\"icon\" href=\"data:,\">\n<title>");
    escape_for_xml(out, title);
    buffer_append_string(out, "</title>\n<style>\n");
    buffer_append(out, EMBEDDED(style));
    buffer_append_string(out, "</style>\n");
    buffer_append(out, EMBEDDED(body));
    /* The script comes first, so that a file that is cut short can still say so. */
    buffer_append_string(out, "<script type=\"module\">\n");
    buffer_append(out, EMBEDDED(script));
    buffer_append_string(out, "</script>\n<script id=\"data\" type=\"application/octet-stream\">\n");
    write_data(file, about, columns);
    buffer_append_string(out, "</script>\n</html>\n");
}
