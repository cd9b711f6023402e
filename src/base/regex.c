#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdatomic.h>

#include "base/threshold.h"

struct regex {
    pcre2_code *code;
    char *pattern, *replacement;
    atomic_int failure;
};

static struct error *describe(enum error_kind kind, const char *start, int code)
{
    PCRE2_UCHAR message[256];

    if (code == PCRE2_ERROR_NOMEMORY || code == PCRE2_ERROR_HEAP_FAILED)
        memory_exhausted();
    pcre2_get_error_message(code, message, sizeof(message));
    return error_create(kind, "%s%s", start, (const char *)message);
}

static pcre2_code *compile(struct slice pattern, int *code)
{
    PCRE2_SIZE offset;

    return pcre2_compile((PCRE2_SPTR)pattern.data, pattern.len, 0, code, &offset, NULL);
}

/* The number of replacements, or an error code. */
static int substitute(const pcre2_code *code, const char *replacement, uint32_t options, struct slice text,
                      struct buffer *out)
{
    PCRE2_SIZE len = text.len + THRESHOLD(64, 1);
    int result = PCRE2_ERROR_NOMEMORY;

    options |= PCRE2_SUBSTITUTE_OVERFLOW_LENGTH | PCRE2_SUBSTITUTE_UNSET_EMPTY;
    out->len = 0;
    /* If the buffer is too small, PCRE2 returns the size that the second try needs. */
    for (int try = 0; try < 2 && result == PCRE2_ERROR_NOMEMORY && len != PCRE2_UNSET; try++) {
        PCRE2_UCHAR *space = (PCRE2_UCHAR *)buffer_reserve(out, len);

        result = pcre2_substitute(code, (PCRE2_SPTR)text.data, text.len, 0, options, NULL, NULL,
                                  (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED, space, &len);
    }
    out->len = result < 0 ? 0 : len;
    return result;
}

/* PCRE2 checks a replacement only on a match, so an empty alternative is added to force one. */
static struct error *check_replacement(struct slice pattern, const char *replacement)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    int result = 0;

    buffer_printf(&text, "|%.*s", SLICE_ARGS(pattern));
    pcre2_code *always = compile(buffer_slice(&text), &result);
    result = always ? substitute(always, replacement, 0, SLICE(""), &text) : 0;
    pcre2_code_free(always);
    return result < 0 ? describe(ERROR_USAGE, "write $1 for a group and $$ for a dollar sign: ", result)
                      : NULL;
}

struct error *regex_create(struct slice pattern, const char *replacement, struct regex **result)
{
    struct error *error = replacement ? check_replacement(pattern, replacement) : NULL;
    int code = 0;

    if (error)
        return error;

    pcre2_code *compiled = compile(pattern, &code);
    if (!compiled)
        return describe(ERROR_USAGE, "", code);
    *result = memory_new(struct regex);
    (*result)->code = compiled;
    (*result)->pattern = memory_copy_string(pattern);
    (*result)->replacement = replacement ? memory_checked(strdup(replacement)) : NULL;
    return NULL;
}

void regex_destroy(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_code_free(regex->code);
    free(regex->pattern);
    free(regex->replacement);
    free(regex);
}

void regex_vector_deinit(regex_vector *regexes)
{
    vector_for_each (regex, regexes)
        regex_destroy(*regex);
    vector_deinit(regexes);
}

bool regex_matches(struct regex *regex, struct slice text)
{
    if (regex->failure)
        return false;

    pcre2_match_data *match = memory_checked(pcre2_match_data_create(1, NULL));
    int result =
        pcre2_match(regex->code, (PCRE2_SPTR)(text.len ? text.data : ""), text.len, 0, 0, match, NULL);
    pcre2_match_data_free(match);
    if (result < PCRE2_ERROR_NOMATCH)
        regex->failure = result;
    return result >= 0;
}

bool regex_vector_matches(const regex_vector *regexes, struct slice text)
{
    vector_for_each (regex, regexes) {
        if (regex_matches(*regex, text))
            return true;
    }
    return false;
}

void regex_replace(struct regex *regex, struct buffer *text, struct buffer *scratch)
{
    if (!regex_matches(regex, buffer_slice(text)))
        return;

    /* An empty match counts only if there is no other: `^=x` adds a prefix, and `.*=x` gives one x. */
    int result = substitute(regex->code, regex->replacement, PCRE2_SUBSTITUTE_GLOBAL | PCRE2_NOTEMPTY,
                            buffer_slice(text), scratch);
    if (!result)
        result = substitute(regex->code, regex->replacement, 0, buffer_slice(text), scratch);
    if (result < 0) {
        regex->failure = result;
        return;
    }
    struct buffer replaced = *scratch;
    *scratch = *text;
    *text = replaced;
}

struct error *regex_vector_check(const regex_vector *regexes)
{
    CLEANUP(buffer_deinit) struct buffer start = { 0 };

    vector_for_each (regex, regexes) {
        if ((*regex)->failure) {
            buffer_printf(&start, "cannot match '%s': ", (*regex)->pattern);
            return describe(ERROR_FAILED, buffer_string(&start), (*regex)->failure);
        }
    }
    return NULL;
}
