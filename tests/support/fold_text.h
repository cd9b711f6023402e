/* The whole pipeline, from text in memory to text in memory. */
#pragma once

#include "base/buffer.h"
#include "engine/engine.h"

struct folding {
    struct buffer stacks;  /* folded text, with each event apart */
    struct buffer outcome; /* line counts, warnings and errors */
};

/* Of `job`, the options, the format, the threads and the chunk size are used. */
struct folding fold_text(struct slice text, struct engine_job job);
void folding_deinit(struct folding *folding);
