/* The limits that the manual states. An input that exceeds one is refused. */
#pragma once

#include "base/macros.h"

#define LINE_LIMIT (16 * MIB)
#define SAMPLE_LIMIT (64 * MIB)
#define DEPTH_LIMIT 65536

#define LINE_LIMIT_MESSAGE "line is longer than the limit of 16 MiB"
#define SAMPLE_LIMIT_MESSAGE "sample is larger than the limit of 64 MiB"
#define DEPTH_LIMIT_MESSAGE "stack is deeper than the limit of 65536 frames"
#define WEIGHT_LIMIT_MESSAGE "sum of weights passes the limit of 64 bits"
