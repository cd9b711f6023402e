/* Tells busy samples from idle ones: those of the kernel's idle task, those with a frame that matches --idle
 * or that their format calls idle, and those that a filter has left out. */
#pragma once

#include "base/regex.h"
#include "profile/profile.h"

struct idle_judge {
    const struct name_table *names;
    uint8_t *nodes, *label_sets; /* a verdict for each node, and for each set of labels by its id */
};

/* For a selected profile, which must not change while the judge is in use. Patterns keep their own errors. */
void idle_judge_init(struct idle_judge *judge, const struct profile *profile, const regex_vector *idle);
void idle_judge_deinit(struct idle_judge *judge);

bool idle_judge_is_busy(struct idle_judge *judge, const struct timed_sample *sample);
