#include "output/explorer/explorer_writer.h"

#include <stdatomic.h>

#include "analysis/bursts/bursts.h"
#include "engine/worker_pool.h"
#include "output/explorer/explorer_about.h"
#include "output/explorer/explorer_keys.h"
#include "output/explorer/explorer_marks.h"
#include "output/explorer/explorer_page.h"
#include "output/explorer/explorer_verdict.h"

/* What a browser's tab holds with ease. */
#define ROW_LIMIT THRESHOLD(30000000, 30000)
#define NODE_LIMIT THRESHOLD(30000000, 300000)
/* JavaScript's numbers are exact up to here. */
#define WEIGHT_LIMIT (UINT64_C(1) << 53)

struct explorer {
    const struct profile *profile;
    const struct verdict_result *verdict; /* or NULL */
    const struct write_options *options;
    keyed_row_vector keyed_rows; /* only with --over or --by */
    struct explorer_tree tree;
    struct explorer_rows rows;
    struct columns columns;
    mark_vector marks;
    atomic_uint next_task;
    struct error *refusal;
};

static void explorer_deinit(struct explorer *self)
{
    vector_deinit(&self->keyed_rows);
    vector_deinit(&self->marks);
    explorer_tree_deinit(&self->tree);
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        buffer_deinit(&self->columns.of[i]);
}

static struct error *check_limits(const struct explorer *self)
{
    uint64_t weight = 0, weight_before = 0;

    vector_for_each (leaf, &self->tree.leaves) {
        weight += leaf->weight;
        weight_before += leaf->weight_before;
    }
    if (self->keyed_rows.len > ROW_LIMIT)
        return error_create(
            ERROR_FAILED,
            "%zu sums of a stack and its keys are more than the explorer's limit of %d; take a "
            "part with --where, or leave out --by or --over",
            self->keyed_rows.len, ROW_LIMIT);
    if (self->rows.is_by_sample && self->rows.count > ROW_LIMIT)
        return error_create(ERROR_FAILED,
                            "%zu samples are more than the explorer's limit of %d; take a part with --time, "
                            "--only-pid or --only-cpu, or fold them first and explore the folded text",
                            self->rows.count, ROW_LIMIT);
    if (self->tree.node_count > NODE_LIMIT)
        return error_create(
            ERROR_FAILED,
            "a tree of %zu frames is larger than the explorer's limit of %d; take a part with "
            "--time or --include, or shorten the stacks with --fold-recursion or --hide",
            self->tree.node_count, NODE_LIMIT);
    if (MAX_OF(weight, weight_before) > WEIGHT_LIMIT)
        return error_create(ERROR_FAILED,
                            "the weights pass the explorer's limit of 53 bits; add --weight=samples, or "
                            "take a part with --time or --include");
    return NULL;
}

static void fill_columns(struct explorer *self)
{
    const struct explorer_options *options = self->options->explorer;

    explorer_tree_init(&self->tree, self->profile, self->verdict ? self->verdict->comparison->befores : NULL,
                       &self->columns);
    self->rows = explorer_rows_plan(self->profile, &self->tree, self->verdict);
    self->refusal = check_limits(self);
    if (self->refusal)
        return;
    if (self->keyed_rows.len)
        explorer_keys_put(&self->keyed_rows, self->profile, &self->tree, options, &self->columns);
    else
        explorer_rows_put(&self->rows, self->profile, &self->tree, self->verdict, &self->columns);
    explorer_about_put_words(options, self->verdict ? &self->verdict->left_out : NULL, &self->columns);
}

/* The two tasks take about as long as each other. */
static void work(void *context)
{
    struct explorer *self = context;
    const regex_vector *idle = self->options->explorer->idle;

    for (unsigned task; (task = self->next_task++) < 2;) {
        if (!task)
            fill_columns(self);
        else if (idle && !self->verdict)
            explorer_marks_find(&self->marks, self->profile, idle);
    }
}

static struct error *write_explorer(struct output_file *file, struct explorer *self)
{
    CLEANUP(buffer_deinit) struct buffer title = { 0 };
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    struct error *error =
        worker_pool_run(&(struct pool_task){ MIN_OF(self->options->threads, 2), work, .context = self });

    if (error || self->refusal)
        return error ? error : self->refusal;

    json_t *about = explorer_about_describe(self->profile, &self->tree, &self->rows, self->options);
    json_object_set_new(about, "marks",
                        explorer_marks_describe(&self->marks, self->profile->names, &self->rows));
    json_object_set_new(about, "verdict",
                        self->verdict ? explorer_verdict_describe(self->verdict) : json_null());
    json_append(&text, about);
    explorer_about_append_title(&title, self->options);
    explorer_page_write(file, buffer_slice(&title), buffer_slice(&text), &self->columns);
    return NULL;
}

static struct error *write_profile(struct output_file *file, void *result,
                                   const struct write_options *options)
{
    CLEANUP(explorer_deinit) struct explorer self = { result, .options = options };
    struct error *error = options->explorer->over || options->explorer->by
                              ? explorer_keys_take(&self.keyed_rows, result, options->explorer)
                              : NULL;

    return error ? error : write_explorer(file, &self);
}

static struct error *write_verdict(struct output_file *file, void *result,
                                   const struct write_options *options)
{
    const struct verdict_result *verdict = result;
    CLEANUP(explorer_deinit) struct explorer self = { verdict->comparison->profile, verdict, options };

    return write_explorer(file, &self);
}

const struct writer explorer_writer = {
    .name = "html",
    .suffix = ".html",
    .shows = RESULT_PROFILE,
    .needs = { FRAME_FIELD_SOURCE | BURST_FRAME_FIELDS, .timeline = true, .only_leaf_lines = true },
    .is_explorer = true,
    .write = write_profile,
};

const struct writer verdict_explorer_writer = {
    .name = "html",
    .suffix = ".html",
    .shows = RESULT_VERDICT,
    .is_explorer = true,
    .write = write_verdict,
};
