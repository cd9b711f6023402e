#include "analysis/distributions.h"

#include <math.h>

#include "base/hash.h"
#include "base/macros.h"

/* From here on, t differs from the normal distribution by less than the rounding of log Γ would cost. */
#define NORMAL_FREEDOM 1e8
#define MOST_TERMS 20000
#define MOST_STEPS 100
/* The series in 1/x are good to 12 digits from here on. */
#define SERIES_START 16

static double log_beta(double a, double b)
{
    int sign;

    return lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
}

static double away_from_zero(double x)
{
    return fabs(x) < 1e-300 ? 1e-300 : x;
}

/* The regularised incomplete beta function, as a continued fraction that is evaluated by Lentz's method. It
 * converges quickly for x below (a + 1) / (a + b + 2). `rest` is 1 - x, without the loss of digits. */
static double beta_fraction(double a, double b, double x, double rest)
{
    double value = 1, upper = 1, lower = 0;

    for (int term = 1; term < MOST_TERMS; term++) {
        double m = floor(term / 2.0);
        double part = x * (term % 2 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + term - 1) * (a + term));

        lower = 1 / away_from_zero(1 + part * lower);
        upper = away_from_zero(1 + part / upper);
        value *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-15)
            break;
    }
    return exp(a * log(x) + b * log(rest) - log_beta(a, b)) / (a * value);
}

double student_tail(double t, double freedom)
{
    if (freedom >= NORMAL_FREEDOM || t == 0 || isinf(t * t))
        return erfc(t / M_SQRT2) / 2;

    double a = freedom / 2, x = freedom / (freedom + t * t), rest = t * t / (freedom + t * t);
    double both_tails =
        x < (a + 1) / (a + 2.5) ? beta_fraction(a, 0.5, x, rest) : 1 - beta_fraction(0.5, a, rest, x);

    return t > 0 ? both_tails / 2 : 1 - both_tails / 2;
}

static double student_density(double t, double freedom)
{
    if (freedom >= NORMAL_FREEDOM)
        return exp(-t * t / 2) / sqrt(2 * M_PI);
    return exp(-(freedom + 1) / 2 * log1p(t * t / freedom) - log_beta(freedom / 2, 0.5)) / sqrt(freedom);
}

/* Newton's method on log tail against log t. That curve is concave, so the steps close in from above. */
static double critical_above_zero(double tail, double freedom)
{
    double t = sqrt(-2 * log(2 * tail));

    for (int i = 0; i < MOST_STEPS; i++) {
        double found = student_tail(t, freedom);
        double step = log(found / tail) * found / (t * student_density(t, freedom));

        t *= exp(step);
        if (fabs(step) < 1e-7)
            break;
    }
    return t;
}

double student_critical(double tail, double freedom)
{
    if (tail == 0.5)
        return 0;
    return tail < 0.5 ? critical_above_zero(tail, freedom) : -critical_above_zero(1 - tail, freedom);
}

double critical_cache_get(struct critical_cache *cache, double tail, double freedom)
{
    union {
        double real;
        uint64_t bits;
    } first = { tail }, second = { freedom };
    struct critical_value *value =
        &cache->values[hash_number(hash_number(first.bits) ^ second.bits) % ARRAY_LEN(cache->values)];

    if (value->tail != tail || value->freedom != freedom)
        *value = (struct critical_value){ tail, freedom, student_critical(tail, freedom) };
    return value->t;
}

double digamma(double x)
{
    double sum = 0;

    while (x < SERIES_START)
        sum -= 1 / x++;

    double s = 1 / (x * x);
    return sum + log(x) - 0.5 / x - s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s / 240)));
}

double trigamma(double x)
{
    double sum = 0;

    while (x < SERIES_START) {
        sum += 1 / (x * x);
        x++;
    }

    double s = 1 / (x * x);
    return sum + s / 2 + (1 + s * (1.0 / 6 - s * (1.0 / 30 - s * (1.0 / 42 - s / 30)))) / x;
}

double trigamma_inverse(double y)
{
    /* trigamma(x) falls, and lies between 1/x and 1/x + 1/x². */
    double low = 1 / y, high = (1 + sqrt(1 + 4 * y)) / (2 * y);

    for (int i = 0; i < MOST_STEPS && high - low > 1e-13 * low; i++) {
        double middle = (low + high) / 2;

        *(trigamma(middle) > y ? &low : &high) = middle;
    }
    return low;
}
