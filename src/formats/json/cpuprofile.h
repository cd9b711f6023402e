/* V8's CPU profile, as Node.js, Deno and Chrome write it: Profiler.Profile of the DevTools protocol. */
#pragma once

#include "formats/format.h"

extern const struct format cpuprofile_format;
