/* Turns the locations of a pprof profile into frames, each when it is first needed. One per worker. */
#pragma once

#include "formats/perf/perf_address.h"
#include "formats/pprof/pprof_file.h"

struct pprof_frames {
    struct perf_namer namer;
    const struct pprof_file *file;
    uint32_t *
        only_frames; /* by the index of a location: its frame, if it has just one and needs no note; else 0 */
    struct pprof_location {
        uint32_t first, len;   /* in `frames`; it has not been named while `len` is 0 */
        uint32_t missing_file; /* the path of the binary that it could not be symbolised without, or 0 */
    } * locations;
    id_vector frames;      /* innermost first */
    struct id_map dropped; /* the frames that the file asks to cut off */
    struct buffer text;
};

/* Forgets the locations of the previous file. */
void pprof_frames_start(struct pprof_frames *self, struct collector *collector,
                        const struct pprof_file *file);
void pprof_frames_deinit(struct pprof_frames *self);

/* Appends the frames of a series of location ids to `stack`, leaf first. Stops once that is past the limit of
 * depth. */
struct error *pprof_frames_append(struct pprof_frames *self, struct slice ids, id_vector *stack);

/* How many frames to take off the leaf's end of a stack, as the file's drop_frames asks. */
size_t pprof_frames_count_dropped(const struct pprof_frames *self, const id_vector *stack);
