/* The options of the commands that draw a flame graph. */
#pragma once

#include "base/option.h"
#include "output/flame/flame_writer.h"

/* For a struct drawing_options. */
extern const struct cli_option drawing_option_table[];

/* Likewise, for the commands that have --focus only as a picture. They call the functions below. */
extern const struct cli_option drawing_focus_option[];

/* Checks --focus against the other options. */
struct error *drawing_check_focus(const struct drawing_options *options, const struct writer *writer);
/* What --focus needs of frames. */
unsigned drawing_frame_fields(const struct drawing_options *options);
void drawing_options_deinit(struct drawing_options *options);
