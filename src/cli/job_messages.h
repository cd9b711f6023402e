/* What the user is told after reading. It comes in the order of the arguments, whichever input ended first.
 */
#pragma once

#include "cli/job_settings.h"
#include "engine/engine.h"

/* Tells each input's warnings, losses and refusal, and returns the worst. */
enum severity job_tell_about_inputs(const struct job_settings *settings, const struct input_result *results);

/* Likewise for the notes of all inputs together. */
enum severity job_tell_notes(const struct job_settings *settings, const struct outcome *notes);

/* Which events were left out, and why a result is empty. `format` is that of the first input that was read.
 */
void job_tell_about_result(const struct job_settings *settings, const struct profile *profile,
                           const struct format *format, bool has_notes);

/* If --time seems to be meant for another clock than the inputs', says what they span. */
void job_tell_about_time(const struct job_settings *settings, const struct input_result *results);
