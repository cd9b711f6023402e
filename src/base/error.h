/* A failure as a returned value: NULL is success, and whoever receives an error owns it. A message is
 * lower case, has no full stop, and may hold raw bytes of the input. */
#pragma once

#include <stdint.h>

#include "base/macros.h"

enum error_kind {
    ERROR_FAILED,
    ERROR_SYSTEM, /* such as an I/O error: a retry may succeed */
    ERROR_USAGE,
    ERROR_NO_PROFILE,
    ERROR_CLOSED_PIPE,
};

struct error {
    enum error_kind kind;
    uint64_t line; /* of the input, from 1; 0 if none */
    char *message;
};

__attribute__((returns_nonnull)) struct error *error_create(enum error_kind kind, const char *format, ...)
    PRINTF_LIKE(2, 3);
/* An error whose message is strerror(errno). */
__attribute__((returns_nonnull)) struct error *error_from_errno(void);
/* Does nothing with NULL. */
void error_destroy(struct error *error);

/* Stores `error` in `*first` if that is empty, and destroys it otherwise. */
void error_keep_first(struct error **first, struct error *error);
