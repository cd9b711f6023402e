/* Recordings of the JDK's Flight Recorder and of async-profiler. */
#pragma once

#include "formats/format.h"

extern const struct format jfr_format;
