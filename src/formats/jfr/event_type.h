/* What the events of a type mean: which fields hold their stack, thread and time, and what they weigh. */
#pragma once

#include "formats/java_state.h"
#include "formats/jfr/metadata.h"
#include "formats/read_options.h"
#include "profile/weight_unit.h"

enum jfr_role {
    JFR_TIME,
    JFR_THREAD,
    JFR_STACK,
    JFR_STATE,
    JFR_SAMPLES, /* how many the event stands for */
    JFR_WEIGHT,
    JFR_SPARE_WEIGHT, /* in case the weight is 0 */
    JFR_ROLE_COUNT,
};

enum jfr_event_use {
    JFR_EVENT_IGNORED,
    JFR_EVENT_COUNTS_WITH_STACK,
    JFR_EVENT_COUNTS,
    JFR_EVENT_TELLS_LOST_SAMPLES, /* these two have the amount as their weight */
    JFR_EVENT_TELLS_LOST_BYTES,
};

struct jfr_event_type {
    const struct jfr_type *type;
    enum jfr_event_use use;
    bool is_default;
    enum java_state state; /* of the thread, unless a field tells it */
    struct weight_unit unit;
    size_t field_count; /* up to the last one with a role */
    /* The index of the field with each role, or else `field_count`. */
    size_t fields[JFR_ROLE_COUNT];
};

struct jfr_event_type jfr_event_type_of(const struct jfr_type *type, const struct read_options *options);

/* NULL if no field has that role. */
static inline const struct jfr_field *jfr_event_field(const struct jfr_event_type *event, enum jfr_role role)
{
    return event->fields[role] < event->field_count ? &event->type->fields[event->fields[role]] : NULL;
}
