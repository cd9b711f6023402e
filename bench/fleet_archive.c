/* Writes an archive of folded text, FOLDER/DATE/HOST/cpu.folded, for bench/trend.py:
 *
 *     fleet_archive FOLDER seed=1 days=30 hosts=20 ...
 *
 * The functions' shares follow Zipf's law. Each kind of noise multiplies a function's weight by a log-normal
 * factor, and its setting is the deviation of the logarithm. Samples are then drawn by Poisson's law. The
 * function `planted` changes on the first hosts, which are there on all days. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define FIRST_DAY 1767225600 /* 2026-01-01, a Thursday */
#define GROUPS 4

static double seed = 1, days = 30, hosts = 20, functions = 100, samples = 10000, period = 1;
/* Noise: for each host, each file, each day, each day of a quarter of the hosts, and all weekends. */
static double of_host, of_file, of_day, of_group, of_weekend;
static double of_drift; /* a noise for each file that lasts */
static double memory;   /* how much of that, and of a day's noise, lasts to the next day */
static double lengths;  /* the noise in a file's number of samples */
static double spikes;   /* the chance that a function has ten times its weight in a file */
static double churn;    /* the part of the hosts that are there for a stretch of days only */
static double missing;  /* the chance that a file is */
static double share = 0.005, factor = 1, changed_hosts = 4, since = 20, ramp = 1;

/* clang-format off */
#define SETTING(name) { #name, &(name) }
static const struct {
    const char *name;
    double *value;
} settings[] = {
    SETTING(seed), SETTING(days), SETTING(hosts), SETTING(functions), SETTING(samples), SETTING(period),
    SETTING(of_host), SETTING(of_file), SETTING(of_day), SETTING(of_group), SETTING(of_weekend), SETTING(memory),
    SETTING(lengths), SETTING(spikes), SETTING(churn), SETTING(missing), SETTING(share), SETTING(factor),
    SETTING(changed_hosts), SETTING(since), SETTING(ramp), SETTING(of_drift),
};
/* clang-format on */

static unsigned short state[3];

static double uniform(void)
{
    return erand48(state);
}

static double normal(void)
{
    return sqrt(-2 * log(1 - uniform())) * cos(2 * M_PI * uniform());
}

static double noise(double deviation)
{
    return deviation > 0 ? exp(deviation * normal()) : 1;
}

static double wander(double logarithm, double deviation)
{
    return deviation > 0 ? memory * logarithm + sqrt(1 - memory * memory) * deviation * normal() : 0;
}

static long poisson(double mean)
{
    if (mean > 40) {
        double z = normal();

        return lround(fmax(mean + sqrt(mean) * z + (z * z - 1) / 6, 0));
    }

    long count = 0;
    for (double term = exp(-mean), left = uniform() - term; left > 0 && term > 0; left -= term)
        term *= mean / (double)++count;
    return count;
}

/* Of one function on one host. */
struct habit {
    double factor, drift;
};

struct function {
    double usual, weekend, day_logarithm, today[GROUPS], weight;
    char stack[200];
};

/* Function 0 is the planted one. The others call one another as a binary tree does. */
static void make_functions(struct function *all)
{
    double sum = 0;

    for (int i = 1; i < functions; i++)
        sum += 1.0 / (i + 2);
    for (int i = 0; i < functions; i++) {
        all[i] = (struct function){ .usual = i ? (1 - share) / (i + 2) / sum : share,
                                    .weekend = noise(of_weekend) };
        all[i].day_logarithm = of_day * normal();
        if (i)
            snprintf(all[i].stack, sizeof(all[i].stack), "%.180s;work_%d",
                     i > 1 ? all[i / 2].stack : "app;main", i);
        else
            snprintf(all[i].stack, sizeof(all[i].stack), "app;main;work_1;planted");
    }
}

static void start_day(struct function *all, int day)
{
    bool is_weekend = (day + 3) % 7 >= 5;

    for (struct function *function = all; function < all + (int)functions; function++) {
        function->day_logarithm = wander(function->day_logarithm, of_day);
        for (int group = 0; group < GROUPS; group++)
            function->today[group] = function->usual * exp(function->day_logarithm) * noise(of_group) *
                                     (is_weekend ? function->weekend : 1);
    }
}

static FILE *create_file(const char *folder, int day, int host)
{
    char date[16], path[4096];
    time_t seconds = FIRST_DAY + (time_t)day * 86400;

    strftime(date, sizeof(date), "%Y-%m-%d", gmtime(&seconds));
    snprintf(path, sizeof(path), "%s/%s", folder, date);
    mkdir(path, 0777);
    snprintf(path, sizeof(path), "%s/%s/web%d", folder, date, host);
    mkdir(path, 0777);
    snprintf(path, sizeof(path), "%s/%s/web%d/cpu.folded", folder, date, host);
    return fopen(path, "w");
}

static bool write_file(const char *folder, struct function *all, struct habit *habits, int day, int host)
{
    FILE *file = create_file(folder, day, host);
    double sum = 0, length = samples * noise(lengths);

    for (int i = 0; i < functions; i++) {
        habits[i].drift = wander(habits[i].drift, of_drift);
        all[i].weight = all[i].today[host % GROUPS] * habits[i].factor * exp(habits[i].drift) *
                        noise(of_file) * (uniform() < spikes ? 10 : 1);
        if (!i && host < changed_hosts)
            all[i].weight *= 1 + (factor - 1) * fmin(fmax((day - since + 1) / ramp, 0), 1);
        sum += all[i].weight;
    }
    for (int i = 0; file && i < functions; i++) {
        long count = poisson(all[i].weight / sum * length);

        if (count)
            fprintf(file, "%s %ld\n", all[i].stack, count * (long)period);
    }
    return file && !fclose(file);
}

static bool write_archive(const char *folder)
{
    size_t count = (size_t)functions;
    struct function *all = calloc(count, sizeof(*all));
    struct habit *habits = calloc(count * (size_t)hosts, sizeof(*habits));
    double(*stays)[2] = calloc((size_t)hosts, sizeof(*stays));
    bool is_written = all && habits && stays;

    if (is_written)
        make_functions(all);
    for (size_t host = 0; is_written && (double)host < hosts; host++) {
        bool is_passing = (double)host >= changed_hosts && uniform() < churn;

        stays[host][0] = is_passing ? (uniform() * 1.3 - 0.3) * days : 0;
        stays[host][1] = is_passing ? stays[host][0] + (0.1 + uniform() / 2) * days : days;
        for (size_t i = 0; i < count; i++)
            habits[host * count + i] = (struct habit){ noise(of_host), of_drift * normal() };
    }
    for (int day = 0; is_written && day < days; day++) {
        start_day(all, day);
        for (int host = 0; is_written && host < hosts; host++) {
            if (day >= stays[host][0] && day < stays[host][1] && (day == since || uniform() >= missing))
                is_written = write_file(folder, all, habits + (size_t)host * count, day, host);
        }
    }
    free(all);
    free(habits);
    free(stays);
    return is_written;
}

static bool set(const char *argument)
{
    size_t len = strcspn(argument, "=");

    for (size_t i = 0; i < sizeof(settings) / sizeof(*settings); i++) {
        if (argument[len] && strlen(settings[i].name) == len && !strncmp(argument, settings[i].name, len)) {
            *settings[i].value = strtod(argument + len + 1, NULL);
            return true;
        }
    }
    return false;
}

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        if (!set(argv[i])) {
            fprintf(stderr, "unknown setting '%s'\n", argv[i]);
            return 2;
        }
    }

    uint64_t mixed = (uint64_t)seed * 0x9e3779b97f4a7c15 >> 16;
    memcpy(state, &mixed, sizeof(state));
    if (argc > 1 && write_archive(argv[1]))
        return 0;
    perror("cannot write the archive");
    return 1;
}
