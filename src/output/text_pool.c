#include "output/text_pool.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/threshold.h"
#include "engine/worker_pool.h"

#define SLOTS_PER_THREAD 2
#define PIECE_SIZE_MAX THRESHOLD(512 * KIB, 400)
#define PIECE_BUDGET (32 * MIB)

struct slot {
    struct buffer text;
    bool is_printed;
};

struct text_pool {
    const struct text_task *task;
    struct output_file *file; /* belongs to the thread that has the piece numbered `written` */
    size_t slot_count;

    pthread_mutex_t lock; /* guards the rest, but for the text of a piece that was taken */
    pthread_cond_t has_written;
    struct slot *slots;
    size_t taken, written; /* pieces */
    bool has_failed;
};

size_t text_pool_piece_size(unsigned threads)
{
    return MIN_OF(PIECE_BUDGET / SLOTS_PER_THREAD / threads, PIECE_SIZE_MAX);
}

static struct slot *slot_of(const struct text_pool *pool, size_t piece)
{
    return &pool->slots[piece % pool->slot_count];
}

static bool take_piece(struct text_pool *pool, void *printer, size_t *piece)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->taken - pool->written == pool->slot_count)
        pthread_cond_wait(&pool->has_written, &pool->lock);

    bool has_piece = !pool->has_failed && pool->task->take_piece(printer);
    *piece = pool->taken;
    pool->taken += has_piece;
    pthread_mutex_unlock(&pool->lock);
    return has_piece;
}

/* False once writing has failed. */
static bool write_out(struct text_pool *pool, struct buffer *text)
{
    output_file_write(pool->file, buffer_slice(text));
    text->len = 0;
    return !pool->file->error;
}

static void wait_for_turn(struct text_pool *pool, size_t piece)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->written != piece)
        pthread_cond_wait(&pool->has_written, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

/* False if the buffer is full before the piece ends. */
static bool print(const struct text_task *task, void *printer, struct buffer *text)
{
    size_t limit = 3 * text_pool_piece_size(task->threads);
    double start = clock_seconds();
    bool has_ended = false;

    while (!has_ended && text->len < limit)
        has_ended = !task->print_line(printer, text);
    worker_pool_count_work(start);
    return has_ended;
}

/* The thread that finishes the oldest piece writes it, and then the later pieces that are ready. */
static void end_piece(struct text_pool *pool, size_t piece, struct buffer text)
{
    pthread_mutex_lock(&pool->lock);
    *slot_of(pool, piece) = (struct slot){ text, true };
    for (; piece == pool->written && slot_of(pool, piece)->is_printed; piece++) {
        pthread_mutex_unlock(&pool->lock);
        bool is_written = write_out(pool, &slot_of(pool, piece)->text);
        pthread_mutex_lock(&pool->lock);
        slot_of(pool, piece)->is_printed = false;
        pool->has_failed = !is_written;
        pool->written++;
        pthread_cond_broadcast(&pool->has_written);
    }
    pthread_mutex_unlock(&pool->lock);
}

static void work(void *context)
{
    struct text_pool *pool = context;
    void *printer = pool->task->printer_create(pool->task->context);

    for (size_t piece; take_piece(pool, printer, &piece);) {
        /* A copy, so that no two threads write to one cache line. */
        struct buffer text = slot_of(pool, piece)->text;

        while (!print(pool->task, printer, &text)) {
            wait_for_turn(pool, piece);
            if (!write_out(pool, &text))
                break;
        }
        end_piece(pool, piece, text);
    }
    pool->task->printer_destroy(printer);
}

void text_pool_write(struct output_file *file, const struct text_task *task)
{
    struct text_pool pool = {
        .task = task,
        .file = file,
        .slot_count = task->threads > 1 ? SLOTS_PER_THREAD * (size_t)task->threads : 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_written = PTHREAD_COND_INITIALIZER,
    };

    pool.slots = memory_zeroed(pool.slot_count, sizeof(*pool.slots));
    if (task->threads > 1)
        error_keep_first(&file->error, worker_pool_run(&(struct pool_task){
                                           .threads = task->threads, .work = work, .context = &pool }));
    else
        work(&pool);
    for (size_t i = 0; i < pool.slot_count; i++)
        buffer_deinit(&pool.slots[i].text);
    free(pool.slots);
}
