/* The reports of illumos and Solaris lockstat. Each section is an event. */
#pragma once

#include "formats/format.h"

extern const struct format lockstat_format;
