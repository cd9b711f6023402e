#include "formats/jfr/event_type.h"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that keeps the rows short */
struct known_event {
    const char *name;
    enum unit_kind unit;
    const char *weight;    /* the name of its field; of a sample, that of its time */
    const char *unit_name; /* of a time, what was timed */
    enum java_state state;
    const char *spare_weight;
};

static const struct known_event known_events[] = {
    { "jdk.ExecutionSample", UNIT_SAMPLES },
    { "jdk.NativeMethodSample", UNIT_SAMPLES },
    { "jdk.CPUTimeSample", UNIT_SAMPLES, "samplingPeriod", "cpu" },
    { "profiler.WallClockSample", UNIT_SAMPLES },
    { "jdk.ObjectAllocationSample", UNIT_BYTES, "weight" },
    /* It stands for all that is allocated in the new buffer. async-profiler may not know that size. */
    { "jdk.ObjectAllocationInNewTLAB", UNIT_BYTES, "tlabSize", .spare_weight = "allocationSize" },
    { "jdk.ObjectAllocationOutsideTLAB", UNIT_BYTES, "allocationSize" },
    { "jdk.AllocationRequiringGC", UNIT_BYTES, "size" },
    { "profiler.LiveObject", UNIT_BYTES, "allocationSize" },
    { "profiler.Malloc", UNIT_BYTES, "size" },
    { "jdk.JavaMonitorEnter", UNIT_NANOSECONDS, "duration", "waiting", JAVA_BLOCKED },
    { "profiler.NativeLock", UNIT_NANOSECONDS, "duration", "waiting", JAVA_BLOCKED },
    { "jdk.JavaMonitorWait", UNIT_NANOSECONDS, "duration", "waiting", JAVA_WAITING },
    { "jdk.ThreadPark", UNIT_NANOSECONDS, "duration", "waiting", JAVA_WAITING },
    { "jdk.VirtualThreadPinned", UNIT_NANOSECONDS, "duration", "waiting", JAVA_WAITING },
    { "jdk.ThreadSleep", UNIT_NANOSECONDS, "duration", "waiting", JAVA_TIMED_WAITING },
    { "jdk.FileRead", UNIT_NANOSECONDS, "duration", "waiting", JAVA_WAITING },
    { "jdk.FileWrite", UNIT_NANOSECONDS, "duration", "waiting", JAVA_WAITING },
    { "jdk.FileForce", UNIT_NANOSECONDS, "duration", "waiting", JAVA_WAITING },
    { "jdk.SocketRead", UNIT_NANOSECONDS, "duration", "waiting", JAVA_WAITING },
    { "jdk.SocketWrite", UNIT_NANOSECONDS, "duration", "waiting", JAVA_WAITING },
};

static const struct known_event other_event = { NULL, UNIT_SAMPLES, "duration", "elapsed" };

static const struct known_event *find_known(struct slice name)
{
    for (size_t i = 0; i < ARRAY_LEN(known_events); i++) {
        if (slice_is(name, known_events[i].name))
            return &known_events[i];
    }
    return &other_event;
}

/* Only a number or a key can have a role. `name` may be NULL. */
static bool give_role(struct jfr_event_type *event, enum jfr_role role, const char *name)
{
    size_t index = name ? jfr_field_named(event->type, slice_from_string(name)) : JFR_NO_FIELD;
    bool is_key = role == JFR_THREAD || role == JFR_STACK || role == JFR_STATE;

    if (index == JFR_NO_FIELD || !jfr_field_is_number(&event->type->fields[index]) ||
        event->type->fields[index].is_constant != is_key)
        return false;
    event->fields[role] = index;
    event->field_count = MAX_OF(event->field_count, index + 1);
    return true;
}

static void choose_weight(struct jfr_event_type *event, const struct known_event *known, enum weight weight)
{
    bool is_time = known->unit == UNIT_NANOSECONDS || (weight == WEIGHT_TIME && known->unit == UNIT_SAMPLES);

    event->unit = UNIT_OF_SAMPLES;
    if (weight == WEIGHT_SAMPLES || (!is_time && known->unit != UNIT_BYTES) ||
        !give_role(event, JFR_WEIGHT, known->weight))
        return;
    give_role(event, JFR_SPARE_WEIGHT, known->spare_weight);
    event->unit = is_time ? (struct weight_unit){ UNIT_NANOSECONDS, slice_from_string(known->unit_name) }
                          : (struct weight_unit){ UNIT_BYTES, SLICE("bytes") };
}

static void describe_sample(struct jfr_event_type *event, const struct read_options *options)
{
    const struct known_event *known = find_known(event->type->name);

    event->use = known->name ? JFR_EVENT_COUNTS : JFR_EVENT_COUNTS_WITH_STACK;
    event->is_default = known == known_events;
    event->state = known->state;
    give_role(event, JFR_TIME, "startTime");
    if (!give_role(event, JFR_THREAD, "sampledThread"))
        give_role(event, JFR_THREAD, "eventThread");
    if (options->own.java.states && known->name)
        give_role(event, JFR_STATE, "state");
    if (known->name)
        give_role(event, JFR_SAMPLES, "samples");
    choose_weight(event, known, options->weight);
}

struct jfr_event_type jfr_event_type_of(const struct jfr_type *type, const struct read_options *options)
{
    struct jfr_event_type event = { type };

    for (size_t role = 0; role < JFR_ROLE_COUNT; role++)
        event.fields[role] = JFR_NO_FIELD;
    if (slice_is(type->name, "jdk.CPUTimeSamplesLost") && give_role(&event, JFR_WEIGHT, "lostSamples"))
        event.use = JFR_EVENT_TELLS_LOST_SAMPLES;
    else if (slice_is(type->name, "jdk.DataLoss") && give_role(&event, JFR_WEIGHT, "amount"))
        event.use = JFR_EVENT_TELLS_LOST_BYTES;
    else if (give_role(&event, JFR_STACK, "stackTrace"))
        describe_sample(&event, options);
    for (size_t role = 0; role < JFR_ROLE_COUNT; role++)
        event.fields[role] = MIN_OF(event.fields[role], event.field_count);
    return event;
}
