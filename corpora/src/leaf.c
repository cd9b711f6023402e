/* For AArch64: `leaf` has no frame record, and `middle` and `outer` have one each. It is never run. */
static volatile long sink;

__attribute__((noinline)) void leaf(void) { sink++; }
__attribute__((noinline)) void middle(void) { leaf(); sink++; }
__attribute__((noinline)) void outer(void) { middle(); sink++; }
