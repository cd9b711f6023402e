/* All that goes to standard error. Control bytes are escaped, since messages quote the input. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/wording.h"

enum exit_status {
    STATUS_OK = 0,
    STATUS_NO_RESULT = 1,
    STATUS_USAGE = 2,
    STATUS_INPUT_LOST = 3,
    STATUS_SLOWER = 4, /* only of a verdict */
};

static inline bool status_has_result(enum exit_status status)
{
    return status == STATUS_OK || status == STATUS_INPUT_LOST;
}

/* Silences notes and warnings, for the rest of the program. */
void messages_set_quiet(bool is_quiet);

void message_error(const char *format, ...) PRINTF_LIKE(1, 2);
void message_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void message_note(const char *format, ...) PRINTF_LIKE(1, 2);

/* Reports and destroys the error that ends a command. NULL gives `otherwise`. */
enum exit_status message_status(struct error *error, enum exit_status otherwise);
