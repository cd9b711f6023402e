#include "batch/batch_job.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/threshold.h"
#include "store/spill.h"

#define FAN_IN_MAX THRESHOLD(64, 3)

bool batch_place_entry(struct batch *batch, struct entry *entry)
{
    const struct layout *layout = &batch->options.facts.layout;
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    bool fits = layout_append_keys(layout, entry_relative_path(entry), !entry->base_len, &text);

    entry->keys = entry_list_keep(&batch->list, buffer_string(&text));
    text.len = 0;
    fits = fits && layout_append_group(layout, entry_relative_path(entry), !entry->base_len, &text);
    entry->group = entry_list_keep(&batch->list, buffer_string(&text));
    return fits;
}

/* How many spills one thread may have open at once, within the limits on memory and on descriptors. */
static size_t batch_fan_in(const struct batch *batch)
{
    size_t threads = batch->options.engine.threads,
           fan_in = batch->options.memory_limit / 4 / threads / SPILL_MEMORY;
    struct rlimit files = { 1024, 1024 };

    getrlimit(RLIMIT_NOFILE, &files);
    fan_in = MIN_OF(fan_in, files.rlim_cur / 2 / threads);
    return MAX_OF(MIN_OF(fan_in, FAN_IN_MAX), 2);
}

const char *batch_add_spill(struct batch *batch, string_vector *spills)
{
    struct buffer path = { 0 };

    memory_become_thrifty();
    vector_push(spills, state_scratch_path(&batch->state, ".zst", &path));
    return path.data;
}

static void remove_first_spills(string_vector *spills, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        unlink(spills->items[i]);
        free((char *)spills->items[i]);
    }
    spills->len -= count;
    if (count)
        memmove(spills->items, spills->items + count, spills->len * sizeof(*spills->items));
}

struct error *batch_reduce_spills(struct batch *batch, string_vector *spills)
{
    size_t fan_in = batch_fan_in(batch);
    struct error *error = NULL;

    while (!error && spills->len > fan_in) {
        const char *merged = batch_add_spill(batch, spills);

        error = spill_merge_into(spills->items, fan_in, merged);
        remove_first_spills(spills, fan_in);
    }
    return error;
}

void batch_remove_spills(string_vector *spills)
{
    remove_first_spills(spills, spills->len);
    vector_deinit(spills);
}

bool batch_check(struct batch *batch, struct error *error)
{
    pthread_mutex_lock(&batch->lock);
    error_keep_first(&batch->error, error);

    bool goes_on = !batch->error;
    pthread_mutex_unlock(&batch->lock);
    return goes_on;
}
