/* What the commands that draw a flame graph share. */
#pragma once

#include "cli/job.h"

struct drawing_options {
    const char *title, *subtitle, *count_name;
    double width, row_height, font_size; /* 0 for the default */
    struct least_width {
        double value;
        bool is_set, is_percent;
    } least_width;
    unsigned palette;
    bool colours_by_prefix, is_reversed, is_inverted, is_chart;
};

/* For a struct drawing_options. */
extern const struct cli_option drawing_option_table[];

struct needs drawing_needs(const struct drawing_options *options);

/* Draws the profile of a job that has been read. `before_scale` is 0 unless that is a comparison. Fails if
 * there is nothing to draw. */
struct error *drawing_write(struct output_file *file, const struct job *job,
                            const struct drawing_options *options, double before_scale);
