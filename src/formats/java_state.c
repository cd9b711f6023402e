#include "formats/java_state.h"

const char *const java_state_names[] = {
    "RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING", "NEW", "TERMINATED", "UNKNOWN", NULL,
};

enum java_state java_state_parse(struct slice word)
{
    /* The thread is on its way out of that state. */
    slice_cut_suffix(&word, "_TRANS");
    if (slice_is(word, "IN_JAVA") || slice_is(word, "IN_VM") || slice_is(word, "IN_NATIVE"))
        return JAVA_RUNNABLE;

    enum java_state state = JAVA_RUNNABLE;
    while (state < JAVA_UNKNOWN &&
           (slice_first(word) != java_state_names[state][0] || !slice_is(word, java_state_names[state])))
        state++;
    return state;
}

enum java_state java_state_parse_android(struct slice word)
{
    static const struct {
        const char *name;
        enum java_state state;
    } names[] = {
        { "Runnable", JAVA_RUNNABLE },      { "Native", JAVA_RUNNABLE },
        { "NATIVE", JAVA_RUNNABLE },        { "Suspended", JAVA_RUNNABLE },
        { "SUSPENDED", JAVA_RUNNABLE },     { "Blocked", JAVA_BLOCKED },
        { "MONITOR", JAVA_BLOCKED },        { "WAIT", JAVA_WAITING },
        { "VMWAIT", JAVA_WAITING },         { "TimedWaiting", JAVA_TIMED_WAITING },
        { "Sleeping", JAVA_TIMED_WAITING }, { "TIMED_WAIT", JAVA_TIMED_WAITING },
        { "Starting", JAVA_NEW },           { "Terminated", JAVA_TERMINATED },
    };

    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        if (slice_is(word, names[i].name))
            return names[i].state;
    }
    /* Most go on to say what for, as in WaitingForGcToComplete. */
    return slice_starts_with(word, "Waiting") ? JAVA_WAITING : JAVA_UNKNOWN;
}
