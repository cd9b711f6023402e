/* The writers that draw a flame graph. They fail if there is nothing to draw. */
#pragma once

#include "analysis/comparison.h"
#include "base/regex.h"
#include "output/writer.h"

struct drawing_options {
    const char *title, *subtitle, *count_name;
    double width, row_height, font_size; /* 0 for the default */
    struct least_width {
        double value;
        bool is_set, is_percent;
    } least_width;
    regex_vector focus; /* if there are any, the graph is of the matching frames, in both directions */
    unsigned palette;
    bool colours_by_prefix, is_reversed, is_inverted, is_chart;
};

/* What `foldstack flamegraph` has read, which may be a profile or the text of a comparison. */
struct flame_subject {
    const struct profile *profile;
    const struct comparison *comparison; /* or NULL */
    const uint8_t *findings; /* if set, these colour the comparison: an enum flame_finding by name id */
};

/* A comparison's weights before are drawn `before_scale` times as wide. */
struct error *flame_draw(struct output_file *file, struct flame_subject subject,
                         const struct drawing_options *options, double before_scale);

extern const struct writer profile_svg_writer, comparison_svg_writer, flame_svg_writer;
