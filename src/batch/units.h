/* Finds the outputs of a batch in which weights of different units are added up.
 *
 * Files are folded apart, and perhaps by different jobs, so each entry records the units of its weights as
 * text: words of the form `EVENT=UNIT`, each followed by a space. EVENT is the name of the event's output
 * less `.folded`, and UNIT is the unit as messages name it, with %XX. */
#pragma once

#include "profile/weight_unit.h"
#include "store/entry.h"

/* Adds a word for each unit of the event that is known. */
void units_record(struct buffer *units, struct slice event, struct unit_set set);

/* The first file that gives an output weights in a certain unit. */
struct output_unit {
    const char *output, *unit; /* the unit with %XX */
    const struct entry *entry;
};

typedef VECTOR(struct output_unit) output_unit_vector;

/* Lists each unit of each output once, sorted by output and then by file. The strings belong to the list. */
void units_by_output(struct entry_list *list, output_unit_vector *units);

/* Adds a warning for each output that has more than one unit. The strings belong to the list. */
void units_find_mixed(struct entry_list *list, const output_unit_vector *units, string_vector *warnings);
