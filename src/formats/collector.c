#include "formats/collector.h"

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
    outcome_deinit(&collector->outcome);
    vector_deinit(&collector->timed);
    buffer_deinit(&collector->text);
    vector_deinit(&collector->frames);
}

static const char *hint_for(const struct collector *collector, enum sample_field field)
{
    const char *hint = collector->field_hints ? collector->field_hints[field] : NULL;

    return hint ? hint : "this kind of input has none";
}

static bool refuse_filter(struct collector *collector, enum sample_field field)
{
    static const char *const needs[] = {
        [FIELD_PID] = "--only-pid needs process ids",    [FIELD_TID] = "--only-tid needs thread ids",
        [FIELD_CPU] = "--only-cpu needs CPU numbers",    [FIELD_TIME] = "--time needs timestamps",
        [FIELD_COMM] = "--only-comm needs thread names",
    };

    if (!collector->outcome.refusal)
        collector->outcome.refusal =
            error_create(ERROR_FAILED, "%s; %s", needs[field], hint_for(collector, field));
    return false;
}

static uint32_t intern_record(struct collector *collector, enum id_type type, const void *record, size_t size)
{
    struct frame_key key = frame_key_make((struct slice){ record, size }, KEY_RECORD + KEY_KIND_END * type);
    const struct frame_list *known = frame_cache_find(&collector->cache, key);

    if (!known)
        known = frame_cache_add(
            &collector->cache, key,
            (uint32_t[]){ name_table_intern_record(collector->names, type, record, size) }, 1);
    return known->ids[0];
}

uint32_t collector_thread_labels(struct collector *collector, struct labels labels)
{
    labels.cpu = ID_UNKNOWN;
    return intern_record(collector, ID_LABELS, &labels, sizeof(labels));
}

static int32_t needed_id(struct collector *collector, enum sample_field field, int32_t id, const char *what)
{
    if (!(collector->options->needs.labels & 1U << field))
        return ID_UNKNOWN;
    if (id == ID_UNKNOWN && !collector->outcome.refusal)
        collector->outcome.refusal =
            error_create(ERROR_FAILED, "it has no %s to rank by; %s", what, hint_for(collector, field));
    return id;
}

uint32_t collector_add_labels(struct collector *collector, const struct sample *sample, uint32_t leaf)
{
    unsigned needed = collector->options->needs.labels;
    struct labels kept = NO_LABELS;

    kept.pid = needed_id(collector, FIELD_PID, sample->labels.pid, "process ids");
    kept.tid = needed_id(collector, FIELD_TID, sample->labels.tid, "thread ids");
    kept.cpu = needed_id(collector, FIELD_CPU, sample->labels.cpu, "CPU numbers");
    kept.comm = needed & 1U << FIELD_COMM ? sample->labels.comm : NAME_NONE;
    kept.input = needed & 1U << FIELD_INPUT ? (uint32_t)collector->input : 0;
    kept.others = needed & 1U << FIELD_OTHER_LABELS ? sample->labels.others : 0;

    /* A few threads have most samples, and this finds their labels with no hashing. */
    struct recent_labels *recent =
        &collector->recent_labels[(kept.comm + kept.others + (uint32_t)kept.tid) % RECENT_LABELS];
    if (!recent->id || memcmp(&recent->labels, &kept, sizeof(kept)) != 0)
        *recent = (struct recent_labels){ kept, intern_record(collector, ID_LABELS, &kept, sizeof(kept)) };
    return stack_tree_child(&collector->tree, leaf, recent->id);
}

void collector_record(struct collector *collector, const struct sample *sample, uint32_t node)
{
    const char *needs_times = collector->options->needs.times_for;
    struct timed_sample timed = {
        .time = sample->time,
        .offset = sample->offset,
        .weight = sample->amount.weight + (sample->amount.millionths >= MILLION / 2),
        .node = node,
        .len = sample->len,
        .labels = sample->thread_labels ? sample->thread_labels
                                        : collector_thread_labels(collector, sample->labels),
        .cpu = sample->labels.cpu < 0 || sample->labels.cpu >= CPU_LIMIT ? CPU_UNKNOWN : sample->labels.cpu,
        .time_digits = MIN_OF(sample->time_digits, 9),
        .kind = sample->kind,
    };

    if (needs_times && sample->time == TIME_UNKNOWN && !collector->outcome.refusal)
        collector->outcome.refusal = error_create(ERROR_FAILED, "%s needs timestamps; %s", needs_times,
                                                  hint_for(collector, FIELD_TIME));
    if (sample->kind >= SAMPLE_SWITCH_OUT)
        timed.switched = sample->switched;
    vector_push(&collector->timed, timed);
}

bool collector_admits(struct collector *collector, const struct sample *sample, uint64_t start_time)
{
    const struct sample_filter *filter = &collector->options->filter;

    if (!sample_filter_is_active(filter))
        return true;

    /* With TIME_UNKNOWN the end is 0. */
    outcome_add_times(&collector->outcome, sample->time, sample->time + 1);

    enum sample_field missing = sample_filter_lacks(filter, sample);
    return missing == FIELD_NONE ? sample_filter_admits(filter, sample, start_time)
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

static __attribute__((noinline)) uint32_t intern_new_text(struct collector *collector, struct frame_key key)
{
    CLEANUP(buffer_deinit) struct buffer copy = { 0 };
    struct slice text = key.text;

    if (key.variant == KEY_NAME && (slice_find_byte(text, ';') || slice_find_byte(text, '\n'))) {
        buffer_append(&copy, text);
        frame_name_clean(&copy);
        text = buffer_slice(&copy);
    }

    uint32_t id = name_table_intern(collector->names, text);
    frame_cache_add(&collector->cache, key, &id, 1);
    return id;
}

static inline uint32_t intern_text(struct collector *collector, struct slice text, enum key_kind kind)
{
    struct frame_key key = frame_key_make(text, kind);
    const struct frame_list *known = frame_cache_find(&collector->cache, key);

    return LIKELY(known) ? known->ids[0] : intern_new_text(collector, key);
}

uint32_t collector_name(struct collector *collector, struct slice name)
{
    return intern_text(collector, name, KEY_NAME);
}

uint32_t collector_label_value(struct collector *collector, struct slice text)
{
    return text.len ? intern_text(collector, text, KEY_LABEL_VALUE) : NAME_NONE;
}

uint32_t collector_comm(struct collector *collector, struct slice comm)
{
    struct buffer *copy = &collector->text;

    copy->len = 0;
    for (size_t i = 0; i < comm.len; i++)
        buffer_append_byte(copy, (char)(comm.data[i] == ';' ? ':' : comm.data[i]));
    return collector_label_value(collector, buffer_slice(copy));
}

uint32_t collector_intern_frame(struct collector *collector, struct frame frame)
{
    const struct read_options *options = collector->options;
    unsigned fields = frame.code.frame_count && read_options_symbolise(options) ? FRAME_FIELDS_ALL
                                                                                : options->needs.frame_fields;

    return fields && frame_keep(collector->names, &frame, fields)
               ? intern_record(collector, ID_FRAME, &frame, sizeof(frame))
               : frame.name;
}
