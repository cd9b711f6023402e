#include "fuzz/harness.h"
#include "fuzz/perf_commands.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader((struct slice){ (const char *)data, size }, "perf-data", perf_commands);
    return 0;
}
