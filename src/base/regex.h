/* PCRE2 patterns over bytes. Any thread may match. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

struct regex;

typedef VECTOR(struct regex *) regex_vector;

/* `replacement` is for regex_replace(), and may be NULL. Both texts are copied. */
struct error *regex_create(struct slice pattern, const char *replacement, struct regex **result);
void regex_destroy(struct regex *regex);
void regex_vector_deinit(regex_vector *regexes);

/* A match that PCRE2 gives up on counts as none, and is remembered for regex_vector_check(). */
bool regex_matches(struct regex *regex, struct slice text);
bool regex_vector_matches(const regex_vector *regexes, struct slice text);

/* Replaces every match in `text`. The result is built in `scratch`, and the two are then swapped. */
void regex_replace(struct regex *regex, struct buffer *text, struct buffer *scratch);

/* An error if PCRE2 gave up on a match of any of these patterns. */
struct error *regex_vector_check(const regex_vector *regexes);
