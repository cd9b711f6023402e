#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const commands[] = {
        "collapse",
        "collapse --states=all --include-tid --srcline",
        "collapse --shorten-pkgs --no-include-tname --idle=sleep --strip-ids",
        "collapse --weight=time --states=all",
        "collapse --only-tid=1-99999 --time-order",
        "report -s comm,symbol,srcline --children --format=csv",
        "flamegraph --colors=java",
        NULL,
    };

    fuzz_reader((struct slice){ (const char *)data, size }, "jstack", commands);
    return 0;
}
