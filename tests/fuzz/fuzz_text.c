/* No text may crash a reader, or fold differently in chunks of another size. The settings come from a hash
 * of the input, so that any recording serves as a seed. */
#include <stdio.h>

#include "support/fold_text.h"
#include "support/random.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require_equal(struct buffer *whole, struct buffer *chunked, size_t chunk_size)
{
    if (slice_equal(buffer_slice(whole), buffer_slice(chunked)))
        return;
    fprintf(stderr, "whole:\n%s\nin chunks of %zu:\n%s\n", buffer_string(whole), chunk_size,
            buffer_string(chunked));
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice text = { (const char *)data, size };
    struct random random = { hash_slice(text) };
    struct read_options options = {
        .show_tid = random_below(&random, 2),
        .mark_kernel = random_below(&random, 2),
        .mark_jit = random_below(&random, 2),
        .show_addresses = random_below(&random, 2),
        .show_source_lines = random_below(&random, 2),
    };
    struct engine_job job = { .options = &options, .threads = 1 };
    CLEANUP(folding_deinit) struct folding whole = fold_text(text, job);

    job.chunk_size = 1 + random_below(&random, 100);
    CLEANUP(folding_deinit) struct folding chunked = fold_text(text, job);
    require_equal(&whole.findings, &chunked.findings, job.chunk_size);
    require_equal(&whole.stacks, &chunked.stacks, job.chunk_size);
    return 0;
}
