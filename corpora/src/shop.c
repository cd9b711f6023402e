/* Two threads serve requests for three seconds. Most take a millisecond, and the slow ones are printed. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#define KEPT __attribute__((noinline, noipa)) static
#define SESSIONS 16000

static __thread volatile unsigned long sink;
static unsigned owners[SESSIONS];
static double start;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9 - start;
}

KEPT void find_products(void)
{
    for (int i = 0; i < 400000; i++)
        sink += i;
}

KEPT void render_page(void)
{
    for (int i = 0; i < 300000; i++)
        sink ^= i;
}

KEPT void count_customers(void)
{
    for (int i = 0; i < SESSIONS; i++) {
        int earlier = 0;

        while (owners[earlier] != owners[i]) earlier++;
        sink += earlier == i;
    }
}

KEPT void update_statistics(void)
{
    count_customers();
    count_customers();
    sink++;
}

KEPT void *serve(void *keeps_statistics)
{
    for (double due = 0.7, began; (began = now()) < 3;) {
        find_products();
        render_page();
        if (keeps_statistics && began > due && due < 2.5) {
            update_statistics();
            due += 0.7;
        }
        if (now() - began > 0.05)
            printf("a request took %.0f ms\n", (now() - began) * 1000);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[2];

    start = now();
    for (int i = 0; i < SESSIONS; i++)
        owners[i] = i;
    for (long i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, serve, (void *)i);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}
