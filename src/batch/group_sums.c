#include "batch/group_sums.h"

#include "base/limits.h"
#include "base/threshold.h"
#include "engine/worker_pool.h"
#include "store/scan.h"
#include "store/spill.h"

#define NODE_MEMORY 80
#define TREE_MEMORY_MIN THRESHOLD(MIB, 4 * KIB)

struct summing {
    struct batch *batch;
    group_output_vector *outputs; /* guarded by the batch's lock */
    struct scan *scans;           /* one for each share of the groups */
    size_t share_count, memory;
    atomic_size_t next_share;
};

/* The first frame of a stack is the name of its output, less `.folded`. */
struct share {
    struct summing *summing;
    struct name_table *names;
    struct stack_tree tree;
    struct graft graft;
    string_vector spills;

    struct buffer output, path; /* of the file that is open */
    struct output_file file;
};

static struct error *close_output(struct share *share)
{
    struct error *error = share->output.len ? output_file_commit(&share->file) : NULL;

    output_file_deinit(&share->file);
    share->output.len = 0;
    return error;
}

static struct error *open_output(struct share *share, struct slice output)
{
    struct batch *batch = share->summing->batch;
    CLEANUP(buffer_deinit) struct buffer name = { 0 };
    struct error *error = close_output(share);

    if (error ||
        (error = output_file_open_scratch(&share->file, state_scratch_path(&batch->state, "", &share->path))))
        return error;
    buffer_append(&share->output, output);
    buffer_printf(&name, "%.*s.folded", SLICE_ARGS(output));
    pthread_mutex_lock(&batch->lock);
    vector_push(share->summing->outputs,
                (struct group_output){ entry_list_keep(&batch->list, buffer_string(&name)),
                                       entry_list_keep(&batch->list, buffer_string(&share->path)) });
    pthread_mutex_unlock(&batch->lock);
    return NULL;
}

static struct error *write_line(void *context, struct slice stack, struct tally amount)
{
    struct share *share = context;
    struct slice output = slice_take_until(&stack, ';');
    struct error *error =
        slice_equal(output, buffer_slice(&share->output)) ? NULL : open_output(share, output);

    if (!error)
        spill_append_line(&share->file, stack, amount);
    return error;
}

static struct error *spill(struct share *share)
{
    struct error *error =
        spill_write_tree(batch_add_spill(share->summing->batch, &share->spills), &share->tree, share->names);

    stack_tree_clear(&share->tree);
    return error;
}

static struct error *add_stacks(struct share *share, uint32_t top, const struct file_stacks *stacks,
                                const struct record_event *event)
{
    for (size_t i = event->first; i < event->first + event->len; i++) {
        const struct record_stack *stack = &stacks->record->stacks.items[i];
        uint32_t node = graft_stack(&share->graft, &share->tree, top, stacks->tree, stack->node);

        stack_tree_add(&share->tree, node, (struct tally){ stack->weight });
        if (stack_tree_tally(&share->tree, node)->weight < stack->weight)
            return error_create(ERROR_FAILED, "in a group, the " WEIGHT_LIMIT_MESSAGE);
    }
    return NULL;
}

static struct error *add_file(void *context, const struct scan_item *item, const struct file_stacks *stacks)
{
    struct share *share = context;
    CLEANUP(buffer_deinit) struct buffer name = { 0 };
    bool is_full = share->tree.nodes.len * NODE_MEMORY > share->summing->memory;
    struct error *error = is_full ? spill(share) : NULL;

    if (is_full || !stacks->has_last_tree)
        graft_start(&share->graft, stacks->tree);
    vector_for_each (event, &stacks->record->events) {
        name.len = 0;
        buffer_append_string(&name, item->entry->group);
        buffer_append(&name, event->label);

        uint32_t output = name_table_intern(share->names, buffer_slice(&name));
        if (!error)
            error = add_stacks(share, stack_tree_child(&share->tree, STACK_ROOT, output), stacks, event);
    }
    return error;
}

static struct error *read_packs(struct share *share, struct scan *scan)
{
    static const struct shape as_folded_text = { 0 };
    CLEANUP(scanner_deinit) struct scanner scanner = { &as_folded_text, share->names, add_file, share };
    struct error *error = NULL;

    scan_start(scan);
    while (!error && scanner_next(&scanner, scan, &error)) {
        if (2 * name_table_memory(share->names) <= share->summing->memory)
            continue;
        error = spill(share);
        name_table_destroy(share->names);
        scanner.names = share->names = name_table_create();
    }
    vector_for_each (item, &scan->items) {
        if (item->entry->loss && !error) {
            CLEANUP(buffer_deinit) struct buffer cause = { 0 };

            entry_describe_loss(&cause, item->entry);
            error = error_create(ERROR_FAILED, "%s: %s; run the same command again", item->entry->path,
                                 buffer_string(&cause));
        }
    }
    return error;
}

static struct error *write_outputs(struct share *share)
{
    struct spill_sink sink = { write_line, share };

    if (!share->spills.len)
        return spill_walk_tree(&share->tree, share->names, sink);

    struct error *error = spill(share);
    stack_tree_deinit(&share->tree);
    if (!error)
        error = batch_reduce_spills(share->summing->batch, &share->spills);
    return error ? error : spill_merge(share->spills.items, share->spills.len, sink);
}

static struct error *sum_share(struct summing *summing, struct scan *scan)
{
    struct share share = { summing, name_table_create() };

    stack_tree_init(&share.tree);

    struct error *error = read_packs(&share, scan);
    if (!error)
        error = write_outputs(&share);
    error_keep_first(&error, close_output(&share));
    name_table_destroy(share.names);
    stack_tree_deinit(&share.tree);
    graft_deinit(&share.graft);
    batch_remove_spills(&share.spills);
    buffer_deinit(&share.output);
    buffer_deinit(&share.path);
    return error;
}

static void work(void *context)
{
    struct summing *summing = context;

    for (size_t i; (i = summing->next_share++) < summing->share_count;)
        batch_check(summing->batch, sum_share(summing, &summing->scans[i]));
}

static int compare_groups(const void *left, const void *right)
{
    return strcmp((*(struct entry *const *)left)->group, (*(struct entry *const *)right)->group);
}

/* Returns the number of groups. */
static size_t deal_groups(struct summing *summing)
{
    VECTOR(struct entry *) files = { 0 };
    size_t groups = 0;

    vector_for_each (entry, &summing->batch->list.entries) {
        if (entry->parts && entry_counts(entry))
            vector_push(&files, entry);
    }
    vector_sort(&files, compare_groups);
    for (size_t i = 0; i < files.len; i++) {
        groups += !i || compare_groups(&files.items[i - 1], &files.items[i]);
        scan_add(&summing->scans[(groups - 1) % summing->share_count], files.items[i], i);
    }
    vector_deinit(&files);
    return groups;
}

struct error *group_sums_write(struct batch *batch, group_output_vector *outputs)
{
    /* Half of the memory is for the packs that are open, and a quarter each for the trees and their names. */
    size_t limit = batch->options.memory_limit;
    size_t most_shares = MAX_OF(MIN_OF(batch->options.engine.threads, limit / 2 / batch->packer.memory), 1);
    CLEANUP(memory_release) struct scan *scans = memory_zeroed(most_shares, sizeof(*scans));
    struct summing summing = { batch, outputs, scans, most_shares };
    size_t groups = deal_groups(&summing);

    summing.share_count = MIN_OF(most_shares, groups);
    if (groups) {
        summing.memory = MAX_OF(limit / 4 / summing.share_count, TREE_MEMORY_MIN);
        batch_check(batch, worker_pool_run(&(struct pool_task){ (unsigned)summing.share_count, work,
                                                                .context = &summing }));
    }
    for (size_t i = 0; i < most_shares; i++)
        scan_deinit(&scans[i]);
    return batch->error;
}
