/* speedscope's own format, sampled and evented, as py-spy, rbspy, dotnet-trace and foldstack write it. */
#pragma once

#include "formats/format.h"

extern const struct format speedscope_format;
