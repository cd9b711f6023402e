/* The verdict that an explorer shows beside a comparison. */
#pragma once

#include "output/json.h"
#include "output/verdict/verdict_result.h"

/* page/verdict.js has the type of this object. */
json_t *explorer_verdict_describe(const struct verdict_result *result);
