/* A verdict for a terminal, and for a pull request. */
#include "base/escape.h"
#include "base/text.h"
#include "output/markdown.h"
#include "output/table.h"
#include "output/verdict/verdict_words.h"
#include "output/verdict/verdict_writers.h"

/* A comment on GitHub holds 65,536 characters, and a name from a C++ template can have thousands. */
#define WIDEST_MARKDOWN_NAME 200

static bool is_number(enum verdict_cell cell)
{
    return cell > CELL_FINDING && cell < CELL_WEIGHT;
}

/* Returns how many are left off. */
static size_t list_rows(const struct verdict *verdict, size_t limit, verdict_row_vector *rows)
{
    verdict_list_rows(verdict, rows);

    size_t all = rows->len;
    rows->len = MIN_OF(all, limit + !verdict->options.judges_shares);
    return all - rows->len;
}

static void append_end(const struct verdict_page *page, const char *bullet, size_t left_off)
{
    buffer_append_byte(page->out, '\n');
    verdict_append_remarks(page, bullet);
    if (left_off)
        buffer_printf(page->out, "%s%zu more %s not shown; --limit shows more.\n", bullet, left_off,
                      left_off == 1 ? "row is" : "rows are");
}

static struct error *write_table(struct output_file *file, void *result, const struct write_options *options)
{
    struct verdict_page page = { result, &file->text, escape_for_terminal };
    struct column columns[CELL_COUNT];
    CLEANUP(table_deinit) struct table table;
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    verdict_row_vector rows = { 0 };
    size_t left_off = list_rows(page.result->verdict, options->limit, &rows);

    for (enum verdict_cell cell = 0; cell < CELL_COUNT; cell++)
        columns[cell] = (struct column){ verdict_headings[cell], is_number(cell) };
    table_init(&table, columns, CELL_COUNT);
    vector_for_each (row, &rows) {
        for (enum verdict_cell cell = 0; cell < CELL_COUNT; cell++) {
            verdict_append_cell(&(struct verdict_page){ result, &text, buffer_append }, *row, cell);
            table_take(&table, &text);
        }
    }
    vector_deinit(&rows);
    verdict_append_headline(&page);
    buffer_append_string(page.out, "\n\n");
    table_write(&table, file);
    append_end(&page, "", left_off);
    return NULL;
}

static void append_markdown_name(struct buffer *out, struct slice name)
{
    CLEANUP(buffer_deinit) struct buffer shortened = { 0 };

    text_shorten(&shortened, name, WIDEST_MARKDOWN_NAME);
    markdown_append_code(out, buffer_slice(&shortened));
}

static struct error *write_markdown(struct output_file *file, void *result,
                                    const struct write_options *options)
{
    struct verdict_page page = { result, &file->text, append_markdown_name };
    verdict_row_vector rows = { 0 };
    size_t left_off = list_rows(page.result->verdict, options->limit, &rows);

    buffer_append_string(page.out, "### ");
    verdict_append_headline(&page);
    buffer_append_string(page.out, "\n\n|");
    for (enum verdict_cell cell = 0; cell < CELL_COUNT; cell++)
        buffer_printf(page.out, " %s |", verdict_headings[cell]);
    buffer_append_string(page.out, "\n|");
    for (enum verdict_cell cell = 0; cell < CELL_COUNT; cell++)
        buffer_append_string(page.out, is_number(cell) ? "--:|" : "---|");
    vector_for_each (row, &rows) {
        buffer_append_string(page.out, "\n|");
        for (enum verdict_cell cell = 0; cell < CELL_COUNT; cell++) {
            const char *stress = cell == CELL_FINDING && row->change->fails ? "**" : "";

            buffer_printf(page.out, " %s", stress);
            verdict_append_cell(&page, *row, cell);
            buffer_printf(page.out, "%s |", stress);
        }
        output_file_drain(file);
    }
    vector_deinit(&rows);
    buffer_append_byte(page.out, '\n');
    append_end(&page, "- ", left_off);
    return NULL;
}

const struct writer verdict_table_writer = {
    .name = "table",
    .shows = RESULT_VERDICT,
    .write = write_table,
};

const struct writer verdict_markdown_writer = {
    .name = "markdown",
    .suffix = ".md",
    .shows = RESULT_VERDICT,
    .write = write_markdown,
};
