#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

struct error *error_create(enum error_kind kind, const char *format, ...)
{
    char *message;
    va_list arguments;

    va_start(arguments, format);
    int len = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (len < 0)
        memory_exhausted();

    struct error *error = memory_new(struct error);
    *error = (struct error){ .kind = kind, .message = message };
    return error;
}

struct error *error_from_errno(void)
{
    return error_create(errno == EPIPE ? ERROR_CLOSED_PIPE : ERROR_SYSTEM, "%m");
}

void error_destroy(struct error *error)
{
    if (!error)
        return;
    free(error->message);
    free(error);
}

void error_keep_first(struct error **first, struct error *error)
{
    if (*first)
        error_destroy(error);
    else
        *first = error;
}
