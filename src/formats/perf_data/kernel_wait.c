#include "formats/perf_data/kernel_wait.h"

#define ASIDE_MAX THRESHOLD(16 * MIB, 2 * KIB)

void kernel_wait_deinit(struct kernel_wait *wait)
{
    parcel_deinit(&wait->aside);
    buffer_deinit(&wait->samples);
}

bool kernel_wait_put_aside(struct kernel_wait *wait, const struct prepared_record *sample)
{
    if (!wait->image) {
        /* The core of the kernel is mapped up to the last address. */
        const struct mapping *core = address_space_find(sample->kernel, UINT64_MAX - 1);

        wait->image = core && core->image->kind == IMAGE_KERNEL ? core->image : NULL;
        wait->aside = (struct parcel){ UINT64_MAX, .samples = &wait->samples };
    }
    wait->is_over = !wait->image || wait->errand.is_done || wait->aside.size >= ASIDE_MAX;
    /* Those before the errand stay with the worker that gets it. */
    if (wait->is_over || !wait->errand.run)
        return false;
    parcel_add_copy(&wait->aside, *sample, (struct slice){ sample->record, sample->len }, SLICE(""));
    return true;
}

static void load_symbols(struct errand *errand)
{
    image_load(((struct kernel_wait *)errand)->image);
}

struct errand *kernel_wait_find_errand(struct kernel_wait *wait, struct errands *errands)
{
    return wait->image && !wait->errand.run ? errands_hand_out(errands, &wait->errand, load_symbols) : NULL;
}

bool kernel_wait_take_parcel(struct kernel_wait *wait, bool is_urgent, struct parcel *parcel)
{
    if (!wait->samples.len || !(is_urgent || wait->errand.is_done))
        return false;
    buffer_append(parcel->samples, buffer_slice(&wait->samples));
    buffer_deinit(&wait->samples);
    wait->aside.samples = parcel->samples;
    *parcel = wait->aside;
    wait->aside = (struct parcel){ 0 };
    wait->is_over = true;
    return true;
}
