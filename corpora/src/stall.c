/* Two workers, each pinned to a CPU. In every round both work, then one works alone while it holds the lock
 * that the other needs, then both sleep. Prints what happened, by CLOCK_MONOTONIC. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline, noclone))

static pthread_mutex_t index_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static __thread volatile unsigned long sink;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static inline __attribute__((always_inline)) void spin(double seconds)
{
    for (double end = now() + seconds; now() < end;)
        for (int i = 0; i < 20000; i++)
            sink += i;
}

KEPT static void serve_requests(void) { spin(0.25); }
KEPT static void rebuild_index(int round) { spin(0.06 * (round + 1)); }
KEPT static void wait_for_index(void) { pthread_mutex_lock(&index_lock); sink++; }
KEPT static void rest(void) { usleep(80000); sink++; }

static void *work(void *argument)
{
    long cpu = (long)argument;
    cpu_set_t set;

    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    sched_setaffinity(0, sizeof(set), &set);
    prctl(PR_SET_NAME, cpu ? "worker-b" : "worker-a");
    for (int round = 0; round < 3; round++) {
        int rebuilds = round % 2 == cpu;

        if (rebuilds)
            pthread_mutex_lock(&index_lock);
        pthread_barrier_wait(&barrier);
        serve_requests();

        double start = now();
        rebuilds ? rebuild_index(round) : wait_for_index();
        double end = now();
        pthread_mutex_unlock(&index_lock);
        serve_requests();

        double rest_start = now();
        rest();
        printf("%s %ld %d %.6f %.6f\nrest %ld %d %.6f %.6f\n", rebuilds ? "rebuild_index" : "wait_for_index", cpu,
               gettid(), start, end, cpu, gettid(), rest_start, now());
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[2];

    pthread_barrier_init(&barrier, NULL, 2);
    for (long cpu = 0; cpu < 2; cpu++)
        pthread_create(&threads[cpu], NULL, work, (void *)cpu);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}
