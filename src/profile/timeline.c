#include "profile/timeline.h"

#include "base/mapped.h"

_Static_assert(sizeof(struct timed_sample) == 40, "the manual states the memory per sample");

void timeline_deinit(struct timeline *timeline)
{
    mapped_resize(timeline->samples, timeline->capacity * sizeof(struct timed_sample), 0);
    *timeline = (struct timeline){ 0 };
}

void timeline_append(struct timeline *timeline, const struct timed_sample *samples, size_t len)
{
    if (!len)
        return;
    if (timeline->len + len > timeline->capacity) {
        size_t capacity = vector_grown(timeline->capacity, timeline->len + len);

        timeline->samples = mapped_resize(timeline->samples, timeline->capacity * sizeof(*samples),
                                          capacity * sizeof(*samples));
        timeline->capacity = capacity;
    }
    memcpy(timeline->samples + timeline->len, samples, len * sizeof(*samples));
    timeline->len += len;
}

void timed_samples_move(struct timed_sample *samples, size_t len, const uint32_t *places)
{
    for (size_t i = 0; i < len; i++) {
        if (samples[i].node != STACK_NONE)
            samples[i].node = places[samples[i].node];
    }
}
