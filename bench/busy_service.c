/* busy_service SECONDS THREADS SEED [bursts]: a service that is never idle. With `bursts`, now and then one
 * thread spends 100 to 300 ms in one of two functions, and prints its name, start and end by CLOCK_MONOTONIC.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Without noipa, gcc renames a function that it has made a special version of. */
#if __has_attribute(noipa)
#define KEPT __attribute__((noinline, noipa)) static
#else
#define KEPT __attribute__((noinline)) static
#endif
#define THREADS_MAX 64

static double end_time;
static _Atomic double next_burst;
static __thread volatile unsigned long sink;
static __thread unsigned seed;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double between(double low, double high)
{
    return low + (high - low) * rand_r(&seed) / RAND_MAX;
}

/* A leaf with nothing on the stack would get no frame, and its caller would be missing from the samples. */
KEPT void hash(int rounds)
{
    volatile unsigned long sum = sink;

    for (int i = 0; i < rounds; i++)
        sum = sum * 31 + (unsigned long)i;
    sink = sum;
}

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

KEPT void parse_request(int size)
{
    char text[64];

    for (int i = 0; i < size; i++) {
        snprintf(text, sizeof(text), "%d.%d", i, size);
        sink += (unsigned long)strtod(text, NULL);
    }
}

KEPT void run_query(int size)
{
    int *rows = malloc((size_t)size * sizeof(*rows));

    for (int i = 0; i < size; i++)
        rows[i] = rand_r(&seed);
    qsort(rows, (size_t)size, sizeof(*rows), compare);
    free(rows);
}

KEPT void render_page(int size)
{
    hash(size * 100);
    sink++;
}

KEPT void build_report(int size)
{
    for (int i = 0; i < size * 4000; i++)
        sink += (unsigned long)i;
}

KEPT void rebuild_index(double until)
{
    while (now() < until)
        hash(20000);
}

KEPT void collect_garbage(double until)
{
    while (now() < until) {
        for (int i = 0; i < 20000; i++)
            sink ^= (unsigned long)i;
    }
}

KEPT void maintain(void)
{
    double start = now(), due = next_burst, until = start + between(0.1, 0.3);
    int which = rand_r(&seed) % 2;

    if (start < due || start > end_time - 0.8 ||
        !atomic_compare_exchange_strong(&next_burst, &due, until + between(0.4, 1)))
        return;
    (which ? rebuild_index : collect_garbage)(until);
    printf("%s %.6f %.6f\n", which ? "rebuild_index" : "collect_garbage", start, now());
}

KEPT void *serve(void *first_seed)
{
    seed = *(const unsigned *)first_seed;
    while (now() < end_time) {
        int size = (int)between(50, 2000);

        parse_request(size);
        run_query(size * 2);
        render_page(size);
        /* A rare request that takes some milliseconds. */
        if (rand_r(&seed) % 50 == 0)
            build_report(size);
        maintain();
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS_MAX];
    unsigned seeds[THREADS_MAX];
    int count = argc < 4 ? 0 : atoi(argv[2]);

    if (count < 1 || count > THREADS_MAX)
        return 2;
    end_time = now() + atof(argv[1]);
    next_burst = argc > 4 ? now() + 0.6 : end_time;
    for (int i = 0; i < count; i++) {
        seeds[i] = (unsigned)(atoi(argv[3]) * THREADS_MAX + i);
        pthread_create(&threads[i], NULL, serve, &seeds[i]);
    }
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}
