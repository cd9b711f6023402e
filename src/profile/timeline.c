#include "profile/timeline.h"

#include "base/mapped.h"

_Static_assert(sizeof(struct moment) == 40, "the manual states the memory per sample");

void timeline_deinit(struct timeline *timeline)
{
    mapped_resize(timeline->moments, timeline->capacity * sizeof(struct moment), 0);
    *timeline = (struct timeline){ 0 };
}

void timeline_append(struct timeline *timeline, const struct moment *moments, size_t len)
{
    if (!len)
        return;
    if (timeline->len + len > timeline->capacity) {
        size_t capacity = vector_grown(timeline->capacity, timeline->len + len);

        timeline->moments = mapped_resize(timeline->moments, timeline->capacity * sizeof(*moments),
                                          capacity * sizeof(*moments));
        timeline->capacity = capacity;
    }
    memcpy(timeline->moments + timeline->len, moments, len * sizeof(*moments));
    timeline->len += len;
}

void moments_move(struct moment *moments, size_t len, const uint32_t *places)
{
    for (size_t i = 0; i < len; i++) {
        if (moments[i].node != STACK_NONE)
            moments[i].node = places[moments[i].node];
    }
}
