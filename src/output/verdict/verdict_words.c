#include "output/verdict/verdict_words.h"

#include <math.h>

#include "base/wording.h"

#define UNCHANGED_ROWS 5

const char *const verdict_headings[CELL_COUNT] = { "Finding", "Change", "Interval", "Before",
                                                   "After",   "Share",  "Weight",   "Function" };

static bool is_own(struct verdict_row row)
{
    return row.function && row.change == &row.function->own;
}

static bool is_same(const struct change *a, const struct change *b)
{
    return a->before == b->before && a->after == b->after && a->fails == b->fails;
}

/* So that it needs no row of its own. */
static bool follows_own_weight(const struct function_verdict *function)
{
    const struct change *own = &function->own, *total = &function->total;

    return own->is_found && own->fails >= total->fails && own->is_moved == total->is_moved &&
           fabs(change_size(total) - change_size(own)) <= fabs(change_size(own)) / 4;
}

static int rank_of(const struct verdict_row *row)
{
    return !is_own(*row) + 2 * (row->change->fails ? 0 : row->change->is_moved ? 2 : 1);
}

static int compare_rows(const void *left, const void *right)
{
    const struct verdict_row *a = left, *b = right;
    double first = fabs(change_size(a->change)), second = fabs(change_size(b->change));

    if (rank_of(a) != rank_of(b))
        return ORDER_OF(rank_of(a), rank_of(b));
    return first != second ? ORDER_OF(second, first) : ORDER_OF(a->function, b->function);
}

void verdict_list_rows(const struct verdict *verdict, verdict_row_vector *rows)
{
    size_t first = !verdict->options.judges_shares;

    if (first)
        vector_push(rows, (struct verdict_row){ NULL, &verdict->total });
    vector_for_each (function, &verdict->functions) {
        const struct change *own = &function->own, *total = &function->total;

        if (own->is_found)
            vector_push(rows, (struct verdict_row){ function, own });
        if (total->is_found && !follows_own_weight(function) && !is_same(total, &verdict->total))
            vector_push(rows, (struct verdict_row){ function, total });
    }
    if (rows->len > first) {
        qsort(rows->items + first, rows->len - first, sizeof(*rows->items), compare_rows);
        return;
    }
    vector_for_each (function, &verdict->functions) {
        if (rows->len < first + UNCHANGED_ROWS && function->own.before + function->own.after > 0)
            vector_push(rows, (struct verdict_row){ function, &function->own });
    }
}

static void append_weight(const struct verdict_page *page, double weight)
{
    struct weight_unit unit = page->result->unit;
    uint64_t whole = (uint64_t)fmin(round(weight), nextafter(0x1p64, 0));

    if (unit.kind != UNIT_NANOSECONDS && weight < 100 && weight != round(weight)) {
        buffer_printf(page->out, "%.1f", weight);
        return;
    }
    /* The unit is told once, below the table. */
    units_append_weight(page->out, whole, (struct weight_unit){ unit.kind, SLICE("") }, buffer_append);
    page->out->len -= unit.kind != UNIT_NANOSECONDS;
}

static const char *finding_of(const struct verdict *verdict, const struct change *change)
{
    bool is_rise = change_size(change) > 0;

    if (!change->is_found)
        return verdict->basis == BASIS_NONE ? "unknown" : "not found";
    if (change->is_moved)
        return "moved";
    if (change->fails)
        return "FAILS";
    if (verdict->options.judges_shares)
        return is_rise ? "grew" : "shrank";
    return is_rise ? "slower" : "faster";
}

static void append_change(struct buffer *out, const struct change *change)
{
    if (change->before > 0 && change->after > 0)
        buffer_printf(out, "%+.1f%%", 100 * change_size(change) / change->before);
    else
        buffer_append_string(out, change->after > 0 ? "new" : change->before > 0 ? "gone" : "-");
}

static void append_interval(struct buffer *out, const struct change *change)
{
    if (change->before > 0 && isfinite(change->high))
        buffer_printf(out, "%+.1f%% to %+.1f%%", 100 * change->low / change->before,
                      100 * change->high / change->before);
    else
        buffer_append_string(out, "-");
}

static void append_function(const struct verdict_page *page, uint32_t name)
{
    page->name(page->out, name_table_get(page->result->verdict->names, name));
}

void verdict_append_cell(const struct verdict_page *page, struct verdict_row row, enum verdict_cell cell)
{
    const struct change *change = row.change;

    switch (cell) {
    case CELL_FINDING:
        buffer_append_string(page->out, finding_of(page->result->verdict, change));
        break;
    case CELL_CHANGE:
        append_change(page->out, change);
        break;
    case CELL_INTERVAL:
        append_interval(page->out, change);
        break;
    case CELL_BEFORE:
    case CELL_AFTER:
        append_weight(page, change->weights[cell == CELL_BEFORE ? SIDE_BEFORE : SIDE_AFTER]);
        break;
    case CELL_SHARE:
        if (row.function)
            buffer_printf(page->out, "%.1f%% to %.1f%%", change->shares[SIDE_BEFORE],
                          change->shares[SIDE_AFTER]);
        break;
    case CELL_WEIGHT:
        buffer_append_string(page->out, is_own(row) ? "self" : "total");
        break;
    default:
        if (row.function)
            append_function(page, row.function->name);
        else
            buffer_append_string(page->out, "(all)");
    }
}

/* The first row that changed in this direction. The total gives way to a function with half of its change. */
static struct verdict_row leading_row(const struct verdict *verdict, int direction)
{
    verdict_row_vector rows = { 0 };
    struct verdict_row best = { 0 };

    verdict_list_rows(verdict, &rows);
    vector_for_each (row, &rows) {
        if (direction * change_real_size(row->change) <= 0 || (verdict->fails && !row->change->fails))
            continue;
        if (!best.change || (!best.function && 2 * direction * change_size(row->change) >=
                                                   direction * change_size(best.change)))
            best = *row;
    }
    vector_deinit(&rows);
    return best;
}

static void append_leading_change(const struct verdict_page *page, int direction)
{
    const struct verdict *verdict = page->result->verdict;
    struct verdict_row row = leading_row(verdict, direction);
    const struct change *change = row.change ? row.change : &verdict->total;

    buffer_append_string(page->out, direction > 0 ? "Slower: " : "Faster: ");
    if (row.function) {
        buffer_append_string(page->out, verdict->options.judges_shares ? "the share of " : "");
        append_function(page, row.function->name);
        buffer_append_string(page->out, is_own(row) ? "" : ", with its callees,");
    } else {
        buffer_append_string(page->out, "the total");
    }
    if (change->before == 0 || change->after == 0) {
        buffer_printf(page->out,
                      change->before == 0 ? " is new, with %.1f%% of the profile."
                                          : " is gone; it had %.1f%% of the profile.",
                      fmax(change->shares[SIDE_BEFORE], change->shares[SIDE_AFTER]));
        return;
    }
    buffer_printf(page->out, " %s by %.1f%% (", direction > 0 ? "rose" : "fell",
                  100 * fabs(change_size(change)) / change->before);
    append_interval(page->out, change);
    buffer_append_string(page->out, ").");
}

static bool has_moves(const struct verdict *verdict)
{
    vector_for_each (function, &verdict->functions) {
        if (function->own.is_moved || function->total.is_moved)
            return true;
    }
    return false;
}

void verdict_append_headline(const struct verdict_page *page)
{
    const struct verdict *verdict = page->result->verdict;

    if (verdict->conclusion == CONCLUSION_SLOWER || verdict->conclusion == CONCLUSION_FASTER)
        append_leading_change(page, verdict->conclusion == CONCLUSION_SLOWER ? 1 : -1);
    else if (verdict->options.is_incomplete)
        buffer_append_string(page->out, "Unknown: not every repetition could be read.");
    else if (verdict->basis == BASIS_NONE)
        buffer_append_string(page->out, "Unknown: there is no measure of the noise.");
    else
        buffer_printf(page->out, "Unchanged: %s.",
                      has_moves(verdict) ? "weight only moved between functions"
                                         : "no change beyond the noise was found");
}

static void append_basis(const struct verdict_page *page, const char *bullet)
{
    const struct verdict *verdict = page->result->verdict;
    size_t before = verdict->repetitions[SIDE_BEFORE];

    buffer_printf(page->out, "%s%zu repetition%s before and %zu after. Weights are ", bullet, before,
                  plural(before), verdict->repetitions[SIDE_AFTER]);
    if (page->result->unit.kind != UNIT_NANOSECONDS && verdict->options.counts_samples) {
        page->name(page->out, page->result->unit.name);
        buffer_append_byte(page->out, ' ');
    }
    buffer_printf(page->out, "per repetition%s.",
                  verdict->options.judges_shares ? "; changes are of shares" : "");
    if (verdict->basis != BASIS_NONE)
        buffer_printf(page->out, " Confidence is %.10g%% over %zu function%s.", verdict->options.confidence,
                      verdict->functions.len, plural(verdict->functions.len));
    buffer_append_byte(page->out, '\n');
    if (verdict->basis == BASIS_SAMPLING)
        buffer_printf(page->out,
                      "%sWith one file on a side, only the sampling error is known. A machine's noise is "
                      "usually larger: "
                      "record 5 repetitions a side.\n",
                      bullet);
    else if (verdict->basis == BASIS_NONE)
        buffer_printf(page->out,
                      "%sFolded text does not count samples, so one file on a side does not even give the "
                      "sampling error: "
                      "record 5 repetitions a side.\n",
                      bullet);
}

static void append_advice(const struct verdict_page *page, const char *bullet, const struct advice *advice,
                          const uint32_t *name)
{
    if (advice->reach == 0)
        return;
    buffer_printf(page->out, "%sA change of %.1f%% in ", bullet, advice->reach);
    if (name)
        append_function(page, *name);
    buffer_printf(page->out, "%s could have been seen", name ? ", the heaviest function," : "the total");
    if (advice->repetitions)
        buffer_printf(page->out, "; %.1f%% needs about %u repetitions a side", advice->smaller_reach,
                      advice->repetitions);
    else if (page->result->verdict->basis == BASIS_REPETITIONS)
        buffer_printf(page->out, "; %.1f%% needs over a thousand repetitions a side", advice->smaller_reach);
    buffer_append_string(page->out, ".\n");
}

void verdict_append_remarks(const struct verdict_page *page, const char *bullet)
{
    const struct verdict *verdict = page->result->verdict;
    const string_vector *left_out = &page->result->left_out;

    if (isfinite(verdict->options.fail_above) &&
        (verdict->fails || verdict->conclusion != CONCLUSION_UNKNOWN))
        buffer_printf(page->out,
                      "%sThis %s rise above %.10g%% was found in what has %.10g%% of the profile or more.\n",
                      bullet,
                      verdict->fails                   ? "fails: a"
                      : verdict->options.is_incomplete ? "is incomplete: no"
                                                       : "passes: no",
                      verdict->options.fail_above, verdict->options.percent_limit);
    if (left_out->len) {
        buffer_printf(page->out, "%sLeft out, as unreadable or cut: ", bullet);
        for (size_t i = 0; i < MIN_OF(left_out->len, ITEMS_NAMED); i++) {
            buffer_append_string(page->out, i ? ", " : "");
            page->name(page->out, slice_from_string(left_out->items[i]));
        }
        wording_count_the_unnamed(page->out, left_out->len);
        buffer_append_string(page->out, ".\n");
    }
    append_basis(page, bullet);
    if (verdict->conclusion != CONCLUSION_UNCHANGED && verdict->conclusion != CONCLUSION_UNKNOWN)
        return;
    append_advice(page, bullet, &verdict->for_total, NULL);
    append_advice(page, bullet, &verdict->for_heaviest, &verdict->heaviest);
}
