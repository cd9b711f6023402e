#include "base/spelling.h"

#include <ctype.h>

#include "base/macros.h"

#define LONGEST_WORD 32

/* The fewest insertions, deletions, changes and swaps of neighbours from `a` to `b`, ignoring case. */
static size_t edit_distance(struct slice a, struct slice b)
{
    size_t costs[LONGEST_WORD + 1][LONGEST_WORD + 1] = { { 0 } };

    for (size_t i = 0; i <= a.len; i++) {
        for (size_t j = 0; j <= b.len; j++) {
            size_t cost = i + j;

            if (i && j) {
                bool differs = tolower((unsigned char)a.data[i - 1]) != tolower((unsigned char)b.data[j - 1]);

                cost = MIN_OF(costs[i - 1][j], costs[i][j - 1]) + 1;
                cost = MIN_OF(cost, costs[i - 1][j - 1] + differs);
            }
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                cost = MIN_OF(cost, costs[i - 2][j - 2] + 1);
            costs[i][j] = cost;
        }
    }
    return costs[a.len][b.len];
}

const char *spelling_nearest(struct slice typed, const char *const *words)
{
    const char *nearest = NULL;
    size_t least = typed.len / 3 + 2;

    typed = slice_head(typed, LONGEST_WORD);
    for (; *words && typed.len; words++) {
        struct slice word = slice_head(slice_from_string(*words), LONGEST_WORD);
        bool is_abbreviation = typed.len < word.len && slice_equal(typed, slice_head(word, typed.len));
        size_t distance = is_abbreviation ? 1 : edit_distance(typed, word);

        if (word.len && distance < least) {
            least = distance;
            nearest = *words;
        }
    }
    return nearest;
}
