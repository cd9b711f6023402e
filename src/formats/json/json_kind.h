/* Tells one kind of JSON from another, by where its keys lie and not by their order. */
#pragma once

#include "base/slice.h"

enum json_kind {
    JSON_UNKNOWN,
    JSON_CPUPROFILE,
    JSON_SPEEDSCOPE,
    JSON_SPRING_DUMP,
    /* These are not read. */
    JSON_CHROME_TRACE,
    JSON_OLD_CPUPROFILE,
    JSON_HEAP_PROFILE,
    JSON_HEAP_SNAPSHOT,
    JSON_V8_TICKS,
    JSON_FIREFOX,
    JSON_SAFARI,
    JSON_STACKPROF,
    JSON_PYINSTRUMENT,
    JSON_GHC,
    JSON_KIND_COUNT,
};

/* Of the first document in an input's head, which may follow a few other lines. */
enum json_kind json_kind_of(struct slice head);

/* For a kind that is known and not read, sets its name and the step that helps. */
bool json_kind_is_unread(enum json_kind kind, const char **title, const char **step);
