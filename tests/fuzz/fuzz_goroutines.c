#include "fuzz/parser_check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return parser_check("goroutines", data, size);
}
