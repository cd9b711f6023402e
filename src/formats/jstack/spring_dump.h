/* The JSON of Spring Boot's /actuator/threaddump, which is a list of Java's ThreadInfo. Dumps come on one
 * line with no line end, so a file of many is not read as text. */
#pragma once

#include "formats/format.h"

/* A second reader of the format `jstack`. */
extern const struct format spring_dump_format;
