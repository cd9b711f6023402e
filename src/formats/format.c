#include "formats/format.h"

#include "formats/perf/perf_script.h"

const struct format *const formats[] = { &perf_script_format, NULL };

const struct format *format_recognise(struct slice head)
{
    const struct format *const *format = formats;

    while (*format && !(*format)->recognise(head))
        format++;
    return *format;
}
