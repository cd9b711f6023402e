/* Which worker reads which input. Any thread may call, and nothing here waits for I/O. */
#pragma once

#include "engine/merger.h"
#include "engine/reader.h"
#include "input/kept_text.h"

struct open_input {
    size_t index;
    struct merger merger;

    pthread_mutex_t turn; /* guards the next five */
    bool is_opened;
    struct reader reader;
    struct kept_text text;
    uint64_t chunks_taken;
    uint64_t bytes_reported;

    /* Guarded by the queue's lock. */
    unsigned workers;
    bool has_ended;
};

struct input_queue {
    pthread_mutex_t lock; /* guards the rest */
    size_t next_index, count;
    VECTOR(struct open_input *) joinable;
    struct name_table *names;
};

void input_queue_init(struct input_queue *queue, size_t count, struct name_table *names);
void input_queue_deinit(struct input_queue *queue);

/* Assigns the calling worker an input: one that has no worker, a new one, or else the one with the fewest
 * workers. NULL when no input has chunks left. */
struct open_input *input_queue_join(struct input_queue *queue);

/* `has_ended` says that the worker has found no chunk left. True for the last to leave such an input, who
 * then owns it. */
bool input_queue_leave(struct input_queue *queue, struct open_input *input, bool has_ended);

/* These two are for when no worker runs. The inputs that are open must have no stacks. */
bool input_queue_is_done(const struct input_queue *queue);
void input_queue_move_names(struct input_queue *queue, struct name_table *to);

void open_input_destroy(struct open_input *input);
