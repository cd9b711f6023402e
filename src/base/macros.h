/* Small general macros, and short names for compiler extensions. */
#pragma once

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for qsort. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* For a function that looks too large to inline, but becomes small with constant arguments. */
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
/* Calls `release(&variable)` when the variable leaves its scope. */
#define CLEANUP(release) __attribute__((cleanup(release)))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
