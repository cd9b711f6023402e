/* For an AArch64 cross compiler, which has no CMocka. */
#include <stdio.h>

#include "support/scan_twins.h"

int main(void)
{
    const struct scanner *scanner = scanner_fastest();
    const char *fault = scan_twins_compare(scanner);

    if (!fault)
        fault = scan_twins_compare_lanes();
    printf("%s: %s\n", scanner->name, fault ? fault : "equal");
    return fault != NULL;
}
