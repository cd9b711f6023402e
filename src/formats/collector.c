#include "formats/collector.h"

#include "base/buffer.h"

void collector_init(struct collector *collector, const struct read_options *options, struct name_table *names,
                    size_t cache_budget)
{
    *collector = (struct collector){ .options = options, .names = names };
    frame_cache_init(&collector->cache, cache_budget);
    stack_tree_init(&collector->tree);
}

void collector_deinit(struct collector *collector)
{
    frame_cache_deinit(&collector->cache);
    stack_tree_deinit(&collector->tree);
    findings_deinit(&collector->findings);
    vector_deinit(&collector->moments);
}

static bool refuse_filter(struct collector *collector, enum sample_field field)
{
    static const char *const needs[] = {
        [FIELD_PID] = "--only-pid needs process ids",    [FIELD_TID] = "--only-tid needs thread ids",
        [FIELD_CPU] = "--only-cpu needs CPU numbers",    [FIELD_TIME] = "--time needs timestamps",
        [FIELD_COMM] = "--only-comm needs thread names",
    };

    if (!collector->findings.refusal)
        collector->findings.refusal =
            error_create(ERROR_FAILED, "%s; %s", needs[field], collector->field_hints[field]);
    return false;
}

uint32_t collector_task(struct collector *collector, struct task task)
{
    struct frame_key key = frame_key_make((struct slice){ (const char *)&task, sizeof(task) }, KEY_TASK);
    const struct frame_list *known = frame_cache_find(&collector->cache, key);

    if (!known)
        known = frame_cache_add(&collector->cache, key,
                                (uint32_t[]){ name_table_intern(collector->names, key.text) }, 1);
    return known->ids[0];
}

void collector_record(struct collector *collector, const struct sample *sample, uint32_t node)
{
    const char *needs_times = collector->options->needs_times;
    struct moment moment = {
        .time = sample->time,
        .offset = sample->offset,
        .weight = sample->amount.weight + (sample->amount.millionths >= MILLION / 2),
        .node = node,
        .len = sample->len,
        .task = sample->task,
        .cpu = sample->cpu < 0 || sample->cpu >= CPU_LIMIT ? CPU_UNKNOWN : sample->cpu,
        .time_digits = MIN_OF(sample->time_digits, 9),
        .kind = sample->kind,
    };

    if (needs_times && sample->time == TIME_UNKNOWN && !collector->findings.refusal)
        collector->findings.refusal = error_create(ERROR_FAILED, "%s needs timestamps; %s", needs_times,
                                                   collector->field_hints[FIELD_TIME]);
    if (!moment.task)
        moment.task =
            collector_task(collector, (struct task){ sample->pid, sample->tid, .event = sample->event });
    if (sample->kind >= SAMPLE_SWITCH_OUT)
        moment.switched = sample->switched;
    vector_push(&collector->moments, moment);
}

bool collector_admits(struct collector *collector, const struct sample *sample, uint64_t origin)
{
    const struct sample_filter *filter = &collector->options->filter;

    if (!sample_filter_is_active(filter))
        return true;

    enum sample_field missing = sample_filter_lacks(filter, sample);
    return missing == FIELD_NONE ? sample_filter_admits(filter, sample, origin)
                                 : refuse_filter(collector, missing);
}

bool collector_admits_comm(struct collector *collector, const struct slice *comm)
{
    const regex_vector *patterns = &collector->options->filter.comms;

    if (!patterns->len)
        return true;
    if (!comm)
        return refuse_filter(collector, FIELD_COMM);

    struct frame_key key = frame_key_make(*comm, KEY_COMM_VERDICT);
    const struct frame_list *known = frame_cache_find(&collector->cache, key);
    if (!known) {
        uint32_t verdict = regex_vector_matches(patterns, *comm);

        known = frame_cache_add(&collector->cache, key, &verdict, 1);
    }
    return known->ids[0];
}

static uint32_t intern_without_semicolons(struct name_table *names, struct slice name)
{
    if (!slice_find_byte(name, ';'))
        return name_table_intern(names, name);

    CLEANUP(buffer_deinit) struct buffer copy = { 0 };
    buffer_append(&copy, name);
    for (size_t i = 0; i < copy.len; i++) {
        if (copy.data[i] == ';')
            copy.data[i] = ':';
    }
    return name_table_intern(names, buffer_slice(&copy));
}

uint32_t collector_name(struct collector *collector, struct slice name)
{
    struct frame_key key = frame_key_make(name, KEY_NAME);
    const struct frame_list *known = frame_cache_find(&collector->cache, key);

    if (known)
        return known->ids[0];

    uint32_t id = intern_without_semicolons(collector->names, name);
    frame_cache_add(&collector->cache, key, &id, 1);
    return id;
}
