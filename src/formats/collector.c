#include "formats/collector.h"

#include "profile/detailed_name.h"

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

static uint32_t intern_bytes(struct collector *collector, const void *bytes, size_t len)
{
    struct frame_key key = frame_key_make((struct slice){ bytes, len }, KEY_BYTES);
    const struct frame_list *known = frame_cache_find(&collector->cache, key);

    if (!known)
        known = frame_cache_add(&collector->cache, key,
                                (uint32_t[]){ name_table_intern(collector->names, key.text) }, 1);
    return known->ids[0];
}

uint32_t collector_task(struct collector *collector, struct task task)
{
    return intern_bytes(collector, &task, sizeof(task));
}

uint32_t collector_root_name(struct collector *collector, struct slice name)
{
    if (!collector->options->is_report)
        return collector_name(collector, name);

    CLEANUP(buffer_deinit) struct buffer marked = { 0 };
    buffer_append(&marked, name);
    buffer_append_byte(&marked, '\n');
    return collector_name(collector, buffer_slice(&marked));
}

static int32_t origin_id(struct collector *collector, enum sample_field field, int32_t id, const char *key)
{
    if (!(collector->options->origin_fields & 1U << field))
        return 0;
    if (id == ID_UNKNOWN && !collector->findings.refusal)
        collector->findings.refusal =
            error_create(ERROR_FAILED, "it has no %s to rank by; %s", key, collector->field_hints[field]);
    return id;
}

uint32_t collector_add_origin(struct collector *collector, const struct sample *sample, uint32_t leaf)
{
    unsigned fields = collector->options->origin_fields;
    struct origin origin = {
        .pid = origin_id(collector, FIELD_PID, sample->kind == SAMPLE_CPU_TIME ? ID_UNKNOWN : sample->pid,
                         "process ids"),
        .tid = origin_id(collector, FIELD_TID, sample->tid, "thread ids"),
        .cpu = origin_id(collector, FIELD_CPU, sample->cpu, "CPU numbers"),
        .comm = sample->task && (fields & 1U << FIELD_COMM) ? task_get(collector->names, sample->task).comm
                                                            : NAME_NONE,
        .input = fields & 1U << FIELD_INPUT ? (uint32_t)collector->input : 0,
    };
    char name[sizeof(ORIGIN_PREFIX) - 1 + sizeof(origin)] = ORIGIN_PREFIX;

    memcpy(name + strlen(ORIGIN_PREFIX), &origin, sizeof(origin));
    return stack_tree_child(&collector->tree, leaf, intern_bytes(collector, name, sizeof(name)));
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
