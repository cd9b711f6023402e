#include "cli/messages.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/escape.h"
#include "base/memory.h"

static bool quiet;

void messages_set_quiet(bool is_quiet)
{
    quiet = is_quiet;
}

PRINTF_LIKE(2, 0) static void print(const char *label, const char *format, va_list arguments)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    char *text;

    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    escape_for_terminal(&line, slice_from_string(text));
    free(text);
    fprintf(stderr, "foldstack: %s%s\n", label, buffer_string(&line));
}

void message_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print("", format, arguments);
    va_end(arguments);
}

void message_warning(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!quiet)
        print("warning: ", format, arguments);
    va_end(arguments);
}

void message_note(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!quiet)
        print("note: ", format, arguments);
    va_end(arguments);
}

enum exit_status message_status(struct error *error, enum exit_status otherwise)
{
    if (!error)
        return otherwise;

    enum error_kind kind = error->kind;
    if (kind != ERROR_CLOSED_PIPE)
        message_error("%s", error->message);
    error_destroy(error);
    if (kind == ERROR_CLOSED_PIPE)
        return otherwise;
    return kind == ERROR_USAGE ? STATUS_USAGE : STATUS_NO_RESULT;
}
