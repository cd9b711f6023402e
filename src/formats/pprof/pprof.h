/* pprof's profile.proto, as Go, gperftools' pprof and many agents write it. */
#pragma once

#include "formats/format.h"

extern const struct format pprof_format;
