/* What is written in a frame. Where its name does not fit, the parts that say least go first. */
#pragma once

#include "base/buffer.h"

#define LABEL_FORMS 3

/* Zero may be set and released. */
struct flame_label {
    /* The name; its last two parts with no template arguments or source location; and its last part. */
    struct slice forms[LABEL_FORMS];
    struct buffer text;
};

void flame_label_deinit(struct flame_label *label);
/* The name must outlive the forms. */
void flame_label_set(struct flame_label *label, struct slice name);
/* Appends, as XML, the longest form that fits, or else the start of the last. */
void flame_label_append(struct buffer *out, const struct flame_label *label, size_t columns);
