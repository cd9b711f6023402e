/* The distributions that tests of significance need. They are written here on top of libm, because the C
 * libraries that have them, GSL and R's, are under the GPL. Any thread may call. */
#pragma once

/* The chance that Student's t is above `t`. `freedom` is above 0; INFINITY gives the normal distribution. */
double student_tail(double t, double freedom);

/* The t that has this tail, which lies between 0 and 1. It takes some microseconds. */
double student_critical(double tail, double freedom);

/* Remembers critical values, for many tests with few distinct levels. Zero is empty. Takes no locks. */
struct critical_cache {
    struct critical_value {
        double tail, freedom, t;
    } values[512];
};

double critical_cache_get(struct critical_cache *cache, double tail, double freedom);

/* The first and second derivative of log Γ, for x above 0. They are the mean and the variance of the
 * logarithm of a gamma variable, such as a sample's variance. */
double digamma(double x);
double trigamma(double x);
double trigamma_inverse(double y);
