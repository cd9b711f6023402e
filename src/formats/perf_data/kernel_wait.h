/* Reading the kernel's symbols takes as long as folding tens of thousands of samples, and every worker would
 * soon be waiting for it. So it is an errand, and until that is done, samples in the kernel are put aside
 * while the workers go on with the others. The order in which samples are counted makes no difference. */
#pragma once

#include "formats/perf_data/parcel.h"

/* Zero has not met the kernel yet. */
struct kernel_wait {
    struct errand errand;
    struct image *image;
    bool is_over; /* no more samples are put aside */
    struct parcel aside;
    struct buffer samples; /* of `aside` */
};

void kernel_wait_deinit(struct kernel_wait *wait);

/* For a sample in the kernel. False if it is not put aside. */
bool kernel_wait_put_aside(struct kernel_wait *wait, const struct prepared_record *sample);

/* NULL unless it is time to load the symbols. */
struct errand *kernel_wait_find_errand(struct kernel_wait *wait, struct errands *errands);

/* Fills an empty parcel with the samples that were put aside, if the symbols are there or `is_urgent`. */
bool kernel_wait_take_parcel(struct kernel_wait *wait, bool is_urgent, struct parcel *parcel);
