/* All that the engine made of an input, as lines that do not depend on how it was cut into chunks. */
#pragma once

#include "engine/engine.h"

void result_text_append(struct buffer *out, const struct input_result *result);
