#include "symbols/symbol_tidy.h"

static const char openers[] = "(<[{", closers[] = ")>]}";

/* Steps through a name and knows which brackets are open. */
struct bracket_scan {
    struct slice text;
    size_t at;
    size_t operator_end; /* where the last operator's name ended */
    struct buffer open;  /* indexes into `openers`, innermost last */
    size_t open_counts[4];
};

static void bracket_scan_deinit(struct bracket_scan *scan)
{
    buffer_deinit(&scan->open);
}

/* The length of an operator's name that starts here and whose sign could be taken for syntax; else 0. */
static size_t operator_len(const struct bracket_scan *scan)
{
    static const char *const signs[] = { "->*", "<=>", "<<=", ">>=", "()", "[]", "->", "<<",
                                         ">>",  "<=",  ">=",  "<",   ">",  "/=", "/" };
    struct slice rest = slice_skip(scan->text, scan->at);

    if (!slice_cut_prefix(&rest, "operator") || (scan->at && is_word_byte(scan->text.data[scan->at - 1])))
        return 0;
    for (size_t i = 0; i < ARRAY_LEN(signs); i++) {
        if (slice_starts_with(rest, signs[i]))
            return strlen("operator") + strlen(signs[i]);
    }
    return 0;
}

/* `(a<b)` and Java's `([B)` leave a bracket unclosed, so a closer also closes what was opened inside it. */
static void close_bracket(struct bracket_scan *scan, int kind)
{
    if (!scan->open_counts[kind] || (closers[kind] == '>' && slice_last(buffer_slice(&scan->open)) != kind))
        return;
    for (int closed = -1; closed != kind;) {
        closed = (unsigned char)scan->open.data[--scan->open.len];
        scan->open_counts[closed]--;
    }
}

static bool is_at_arrow(const struct bracket_scan *scan)
{
    return slice_starts_with(slice_skip(scan->text, scan->at), "->");
}

/* Anything but a bracket, a space, or the start of an arrow or of `operator`. */
static bool is_plain(char c)
{
    static const bool is_syntax[256] = {
        ['('] = true, [')'] = true, ['<'] = true, ['>'] = true, ['['] = true, [']'] = true,
        ['{'] = true, ['}'] = true, [' '] = true, ['-'] = true, ['o'] = true,
    };

    return !is_syntax[(unsigned char)c];
}

static void step(struct bracket_scan *scan)
{
    char c = scan->text.data[scan->at];
    struct slice rest = slice_skip(scan->text, scan->at);
    size_t plain_len = slice_take_while(&rest, is_plain).len;

    if (plain_len) {
        scan->at += plain_len;
        return;
    }

    size_t len = c == 'o' ? operator_len(scan) : 0;
    if (len) {
        scan->operator_end = scan->at += len;
        return;
    }
    scan->at += is_at_arrow(scan) ? 2 : 1;
    if (is_word_byte(c))
        return;
    for (int kind = 0; openers[kind]; kind++) {
        if (c == openers[kind]) {
            buffer_append_byte(&scan->open, (char)kind);
            scan->open_counts[kind]++;
        } else if (c == closers[kind]) {
            close_bracket(scan, kind);
        }
    }
}

struct slice symbol_without_offset(struct slice symbol)
{
    struct slice name = symbol;

    return slice_take_last_while(&name, is_hex).len && slice_cut_suffix(&name, "+0x") ? name : symbol;
}

struct slice symbol_take_caller(struct slice *chain)
{
    CLEANUP(bracket_scan_deinit) struct bracket_scan scan = { .text = *chain };

    if (!slice_find(*chain, "->"))
        scan.at = chain->len;
    for (; scan.at + 2 < chain->len; step(&scan)) {
        if (scan.at && !scan.open.len && is_at_arrow(&scan) && chain->data[scan.at - 1] != ' ') {
            *chain = slice_skip(*chain, scan.at + 2);
            return slice_head(scan.text, scan.at);
        }
    }
    *chain = slice_skip(*chain, chain->len);
    return scan.text;
}

struct slice symbol_take_called(struct slice *call)
{
    CLEANUP(bracket_scan_deinit) struct bracket_scan scan = { .text = *call };

    for (; scan.at < call->len; step(&scan)) {
        struct slice rest = slice_skip(*call, scan.at);

        if (!scan.open.len && slice_starts_with(rest, " (") &&
            !slice_starts_with(rest, " (anonymous namespace)") &&
            !slice_ends_with(slice_head(*call, scan.at), "decltype"))
            break;
    }
    *call = slice_skip(*call, scan.at);
    return slice_head(scan.text, scan.at);
}

/* .NET's `modreq(TYPE)` and `modopt(TYPE)` are part of a return type. */
static bool ends_in_type_modifier(struct slice text)
{
    return slice_ends_with(text, " modreq") || slice_ends_with(text, " modopt");
}

static bool is_at_argument_list(const struct bracket_scan *scan)
{
    if (scan->text.data[scan->at] != '(' || scan->open.len || !scan->at ||
        ends_in_type_modifier(slice_head(scan->text, scan->at)))
        return false;
    return scan->at == scan->operator_end || !is_one_of(scan->text.data[scan->at - 1], " .:/");
}

static struct slice skip_qualifiers(struct slice text)
{
    while (slice_cut_prefix(&text, " ") || slice_cut_prefix(&text, "const") ||
           slice_cut_prefix(&text, "volatile") || slice_cut_prefix(&text, "&"))
        continue;
    return text;
}

void symbol_append_without_arguments(struct buffer *out, struct slice symbol)
{
    CLEANUP(bracket_scan_deinit) struct bracket_scan scan = { .text = symbol };
    const char *kept = symbol.data;

    if (!slice_find_byte(symbol, '('))
        scan.at = symbol.len;
    while (scan.at < symbol.len) {
        if (!is_at_argument_list(&scan)) {
            step(&scan);
            continue;
        }
        buffer_append(out, slice_between(kept, symbol.data + scan.at));
        do
            step(&scan);
        while (scan.open.len && scan.at < symbol.len);

        /* A lambda or a local class is named after the function that holds it. */
        struct slice rest = skip_qualifiers(slice_skip(symbol, scan.at));
        if (!slice_starts_with(rest, "::"))
            return;
        kept = rest.data;
        scan.at = symbol.len - rest.len;
    }
    buffer_append(out, slice_between(kept, slice_end(symbol)));
}

void symbol_append_tidied(struct buffer *out, struct slice symbol)
{
    size_t kept = out->len;

    /* V8 names a regular expression's code after its pattern. */
    if (slice_starts_with(symbol, "RegExp:"))
        buffer_append(out, symbol);
    else
        symbol_append_without_arguments(out, symbol);

    struct slice added = slice_skip(buffer_slice(out), kept);
    if (!slice_find_byte(added, '"') && !slice_find_byte(added, '\''))
        return;
    for (size_t i = kept; i < out->len; i++) {
        if (out->data[i] != '"' && out->data[i] != '\'')
            out->data[kept++] = out->data[i];
    }
    out->len = kept;
}
