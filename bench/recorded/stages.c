/* A program for error_rates.py to record: five kinds of work in turns. Its argument is the percentage of the
 * usual work that checksum() does. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define KEPT_APART __attribute__((noinline))
#define ROUNDS 40
#define KEYS 16000
#define SLOTS (1 << 20)
#define SIDE 130

static uint32_t keys[KEYS], slots[SLOTS], state = 1;
static double matrix[SIDE][SIDE], product[SIDE][SIDE];

static uint32_t next_key(void)
{
    return state = state * 1664525 + 1013904223;
}

static int compare_keys(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

static KEPT_APART void sort_keys(void)
{
    for (int i = 0; i < KEYS; i++)
        keys[i] = next_key();
    qsort(keys, KEYS, sizeof(*keys), compare_keys);
}

static KEPT_APART void count_keys(void)
{
    for (int i = 0; i < 20 * KEYS; i++)
        slots[next_key() >> 12]++;
}

static KEPT_APART void multiply(void)
{
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            for (int k = 0; k < SIDE; k++)
                product[i][j] += (matrix[i][k] + 1) * matrix[k][j];
        }
    }
}

static KEPT_APART uint32_t print_keys(void)
{
    char text[32];
    uint32_t length = 0;

    for (int i = 0; i < KEYS / 3; i++)
        length += (uint32_t)snprintf(text, sizeof(text), "%u %.3f", keys[i], keys[i] / 7.0);
    return length;
}

static KEPT_APART uint32_t checksum(long percent)
{
    uint32_t sum = 0;

    for (long i = 0; i < percent * 20000; i++)
        sum = (sum ^ keys[i % KEYS]) * 16777619;
    return sum;
}

int main(int argc, char **argv)
{
    long percent = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    uint32_t result = 0;

    for (int round = 0; round < ROUNDS; round++) {
        sort_keys();
        count_keys();
        multiply();
        result += print_keys() + checksum(percent);
        matrix[round][round] = result;
    }
    printf("%u %u %g\n", result, slots[result % SLOTS], product[1][1]);
    return 0;
}
