#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const commands[] = {
        "collapse",
        "collapse --demangle --strip-ids --rename=a=b --skip-after=main",
        "collapse --format=pprof -o /dev/null", /* ISA-L may pack the same bytes in two ways */
        "collapse --time-order --format=speedscope",
        "report --children --format=json",
        "flamegraph --colors=js --reverse",
        "flamegraph --flamechart --inverted",
        NULL,
    };

    /* Only flamegraph reads the two weights of a comparison. */
    static const char *const drawing[] = { "flamegraph", NULL };

    fuzz_reader((struct slice){ (const char *)data, size }, size % 4 ? "folded" : "diff",
                size % 4 ? commands : drawing);
    return 0;
}
