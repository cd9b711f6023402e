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
