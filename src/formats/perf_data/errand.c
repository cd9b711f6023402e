#include "formats/perf_data/errand.h"

void errands_init(struct errands *all)
{
    pthread_mutex_init(&all->lock, NULL);
    pthread_cond_init(&all->has_progressed, NULL);
    all->running = 0;
}

void errands_deinit(struct errands *all)
{
    pthread_mutex_destroy(&all->lock);
    pthread_cond_destroy(&all->has_progressed);
}

struct errand *errands_hand_out(struct errands *all, struct errand *errand, void (*run)(struct errand *))
{
    *errand = (struct errand){ run, all };
    all->running++;
    return errand;
}

void errand_run(struct errand *errand)
{
    struct errands *all = errand->all;

    errand->run(errand);
    pthread_mutex_lock(&all->lock);
    all->running--;
    errand->is_done = true;
    pthread_cond_signal(&all->has_progressed);
    pthread_mutex_unlock(&all->lock);
}

void errand_wait(const struct errand *errand)
{
    pthread_mutex_lock(&errand->all->lock);
    while (!errand->is_done)
        pthread_cond_wait(&errand->all->has_progressed, &errand->all->lock);
    pthread_mutex_unlock(&errand->all->lock);
}

void errands_wait_for_all(struct errands *all)
{
    pthread_mutex_lock(&all->lock);
    while (all->running)
        pthread_cond_wait(&all->has_progressed, &all->lock);
    pthread_mutex_unlock(&all->lock);
}
