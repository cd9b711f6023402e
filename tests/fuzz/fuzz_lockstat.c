#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const commands[] = {
        "collapse",
        "collapse --all-events",
        "collapse --weight=time",
        "collapse --time-order",
        "report --children",
        NULL,
    };

    fuzz_reader((struct slice){ (const char *)data, size }, "lockstat", commands);
    return 0;
}
