/* Jansson, for names that need not be UTF-8 and documents too large to build whole. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"

/* What JSON cannot hold becomes U+FFFD. */
json_t *json_from_slice(struct slice text);

/* null for ID_UNKNOWN. */
json_t *json_from_id(int32_t id);

/* Jansson's integers are signed, so the few numbers past 63 bits become reals. */
json_t *json_from_count(uint64_t count);

/* Appends the value on one line, and releases it. */
void json_append(struct buffer *out, json_t *value);

/* Appends an object that is not empty, but leaves it open after `, "key": [`. */
void json_append_up_to_list(struct buffer *out, json_t *object, const char *key);
