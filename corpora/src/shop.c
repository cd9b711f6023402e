/* Two threads serve requests. Most take a millisecond or less, and a few far longer. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#define KEPT __attribute__((noinline, noipa)) static
#define SESSIONS 20000

static __thread volatile unsigned long sink;
static unsigned owners[SESSIONS];

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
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
    volatile int customers = 0;

    for (int i = 0; i < SESSIONS; i++) {
        int earlier = 0;

        while (owners[earlier] != owners[i]) earlier++;
        customers += earlier == i;
    }
}

KEPT void update_statistics(void)
{
    count_customers();
    sink++;
}

KEPT void *serve(void *keeps_statistics)
{
    double slowest = 0;

    for (int request = 1; request < 2000; request++) {
        double began = now();

        find_products();
        render_page();
        if (keeps_statistics && request % 500 == 0)
            update_statistics();
        if (now() - began > slowest)
            slowest = now() - began;
    }
    if (keeps_statistics)
        printf("the slowest request took %.0f ms\n", slowest * 1000);
    return NULL;
}

int main(void)
{
    pthread_t threads[2];

    for (int i = 0; i < SESSIONS; i++)
        owners[i] = i;
    for (long i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, serve, (void *)i);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}
