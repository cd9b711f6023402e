#include "engine/input_queue.h"

void input_queue_init(struct input_queue *queue, size_t count, struct name_table *names)
{
    *queue = (struct input_queue){ .count = count, .names = names };
    pthread_mutex_init(&queue->lock, NULL);
}

void input_queue_deinit(struct input_queue *queue)
{
    pthread_mutex_destroy(&queue->lock);
    vector_for_each (input, &queue->joinable)
        open_input_destroy(*input);
    vector_deinit(&queue->joinable);
}

static struct open_input *open_input_create(size_t index, struct name_table *names)
{
    struct open_input *input = memory_new(struct open_input);

    input->index = index;
    merger_init(&input->merger, names);
    pthread_mutex_init(&input->turn, NULL);
    return input;
}

void open_input_destroy(struct open_input *input)
{
    reader_close(&input->reader);
    kept_text_deinit(&input->text);
    merger_deinit(&input->merger);
    pthread_mutex_destroy(&input->turn);
    free(input);
}

struct open_input *input_queue_join(struct input_queue *queue)
{
    struct open_input *chosen = NULL;

    pthread_mutex_lock(&queue->lock);
    vector_for_each (input, &queue->joinable) {
        if (!chosen || (*input)->workers < chosen->workers)
            chosen = *input;
    }
    if ((!chosen || chosen->workers) && queue->next_index < queue->count) {
        chosen = open_input_create(queue->next_index++, queue->names);
        vector_push(&queue->joinable, chosen);
    }
    if (chosen)
        chosen->workers++;
    pthread_mutex_unlock(&queue->lock);
    return chosen;
}

bool input_queue_leave(struct input_queue *queue, struct open_input *input, bool has_ended)
{
    pthread_mutex_lock(&queue->lock);
    input->has_ended |= has_ended;
    vector_for_each (entry, &queue->joinable) {
        if (*entry == input && has_ended) {
            *entry = queue->joinable.items[--queue->joinable.len];
            break;
        }
    }
    bool is_last = !--input->workers && input->has_ended;
    pthread_mutex_unlock(&queue->lock);
    return is_last;
}

bool input_queue_is_done(const struct input_queue *queue)
{
    return queue->next_index == queue->count && !queue->joinable.len;
}

void input_queue_move_names(struct input_queue *queue, struct name_table *to)
{
    vector_for_each (input, &queue->joinable) {
        outcome_move_names(&(*input)->merger.outcome, queue->names, to);
        (*input)->merger.profile.names = to;
    }
    queue->names = to;
}
