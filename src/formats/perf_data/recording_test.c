#include "formats/perf_data/recording.h"

#include <stdio.h>
#include <unistd.h>

#include "formats/perf_data/record_queue.h"
#include "support/testing.h"

#define SAMPLE_WORDS 64
#define SAMPLE_LEN (SAMPLE_WORDS * sizeof(uint64_t))
#define SAMPLES (20 * BLOCK_LEN / SAMPLE_LEN)
#define FILES 3

static char folder[] = "/tmp/recording_test-XXXXXX";

/* `file` is -1 for the main one. Valid until the next call. */
static const char *path_of(int file)
{
    static char path[64];

    snprintf(path, sizeof(path), file < 0 ? "%s/data" : "%s/data.%d", folder, file);
    return path;
}

static void write_file(int file, const uint64_t *head, size_t head_len, size_t samples)
{
    FILE *out = fopen(path_of(file), "w");

    assert_non_null(out);
    if (head_len)
        fwrite(head, 1, head_len, out);
    for (uint64_t time = 1; time <= samples; time++)
        fwrite((uint64_t[SAMPLE_WORDS]){ PERF_RECORD_SAMPLE | SAMPLE_LEN << 48, time }, 1, SAMPLE_LEN, out);
    assert_int_equal(fclose(out), 0);
}

static void write_pipe_mode(void)
{
    uint64_t head[11] = {
        0, 16, RECORD_ATTR | UINT64_C(72) << 48, UINT64_C(64) << 32, 0, 1, PERF_SAMPLE_TIME
    };

    memcpy(head, "PERFILE2", sizeof(*head));
    write_file(-1, head, sizeof(head), SAMPLES);
}

static void write_folder(void)
{
    /* The header, an attr with no ids, the end of a round as its only record, and an empty feature. */
    uint64_t head[26] = { [1] = 104,
                          80,
                          104,
                          80,
                          184,
                          8,
                          [9] = 1 << FEATURE_FOLDER,
                          [16] = PERF_SAMPLE_TIME,
                          [23] = RECORD_FINISHED_ROUND | UINT64_C(8) << 48,
                          208 };

    memcpy(head, "PERFILE2", sizeof(*head));
    write_file(-1, head, sizeof(head), 0);
    for (int file = 0; file < FILES; file++)
        write_file(file, NULL, 0, SAMPLES);
}

struct reading {
    size_t samples, most_held;
    const char *loss;
};

/* Does what the sequencer and one worker do. After the first samples, a file is cut to `new_len` if that is
 * set. */
static struct reading read_all(int shrinking_file, size_t new_len)
{
    CLEANUP(input_close) struct input input;
    CLEANUP(record_queue_deinit) struct record_queue queue = { 0 };
    struct recording recording;
    struct reading reading = { 0 };
    struct record_run run;
    uint64_t horizon;
    size_t held = 0;

    assert_null(input_open_bytes(&input, path_of(-1), true));
    assert_null(recording_open(&recording, &input, folder));
    for (enum recording_result result;
         (result = recording_next(&recording, false, &run, &horizon)) != RECORDING_END;) {
        if (result == RECORDING_NOT_READY) {
            errand_run(recording_find_errand(&recording));
        } else if (result == RECORDING_HORIZON && horizon) {
            for (record_queue_make_due(&queue, horizon - 1); record_queue_has_due(&queue);
                 held -= run.end - run.first)
                run = record_queue_take(&queue, SIZE_MAX);
        } else if (result == RECORDING_RUN && run_first(&run)->time) {
            if (new_len && !reading.samples)
                assert_int_equal(truncate(path_of(shrinking_file), (off_t)new_len), 0);
            record_queue_add(&queue, run);
            reading.samples += run.end - run.first;
            held += run.end - run.first;
            reading.most_held = MAX_OF(reading.most_held, held);
        }
    }
    reading.loss = recording.state.loss;
    recording_close(&recording);
    return reading;
}

static void a_file_that_shrinks_is_cut_even_at_the_end_of_a_record(void **state)
{
    for (size_t extra = 0; extra < 20; extra += 19) {
        write_pipe_mode();

        struct reading reading = read_all(-1, 88 + SAMPLES / 2 * SAMPLE_LEN + extra);
        assert_int_equal(reading.samples, SAMPLES / 2);
        assert_string_equal(reading.loss, RECORDING_CUT);
    }
}

static void a_folder_is_not_held_whole(void **state)
{
    write_folder();

    struct reading reading = read_all(0, 0);
    assert_null(reading.loss);
    assert_int_equal(reading.samples, FILES * SAMPLES);
    assert_in_range(reading.most_held, 1, FILES * 2 * BLOCK_LEN / SAMPLE_LEN);
}

static void a_folder_s_file_may_shrink_after_its_survey(void **state)
{
    for (size_t extra = 0; extra < 20; extra += 19) {
        write_folder();

        struct reading reading = read_all(1, SAMPLES / 2 * SAMPLE_LEN + extra);
        assert_int_equal(reading.samples, FILES * SAMPLES - SAMPLES / 2);
        assert_string_equal(reading.loss, RECORDING_CUT);
    }
}

static int make_folder(void **state)
{
    return !mkdtemp(folder);
}

static int remove_folder(void **state)
{
    for (int file = -1; file < FILES; file++)
        unlink(path_of(file));
    return rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_shrinks_is_cut_even_at_the_end_of_a_record),
        cmocka_unit_test(a_folder_is_not_held_whole),
        cmocka_unit_test(a_folder_s_file_may_shrink_after_its_survey),
    };

    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
