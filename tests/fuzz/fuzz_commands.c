/* Whole commands on input of any format, so that what a parser lets through reaches the analyses and the
 * writers too. The outcome must be the same in small chunks. A hash of the input picks the command. */
#include <stdio.h>
#include <sys/mman.h>

#include "base/descriptor.h"
#include "fuzz/target.h"
#include "fuzz/whole_command.h"
#include "support/random.h"

static const char *const commands[] = {
    "collapse",
    "collapse --all-events --tid --all --addrs --states=all",
    "collapse --srcline --context --full-source-path",
    "collapse --demangle --strip-ids --fold-recursion --hide=x --rename=a=b --skip-after=main",
    "collapse --include=a --exclude=z",
    "collapse --weight=time --states=all",
    "collapse --off-cpu",
    "collapse --time-order",
    "collapse --time-order --format=speedscope",
    "collapse --format=pprof -o /dev/null", /* ISA-L may pack the same bytes in two ways */
    "report --children --format=json",
    "report -s comm,symbol,srcline --children --format=csv",
    "report -s comm,dso,symbol,srcline --children --parent=main",
    "runs --gaps --min-samples=1 --format=svg",
    "runs --by=thread --min-samples=2 --format=json",
    "flamegraph --colors=java",
    "flamegraph --colors=js --reverse",
    "flamegraph --flamechart --inverted",
};

/* Where an input has two reasons to be refused, either may be found first. */
static bool are_alike(const struct command_run *a, const struct command_run *b)
{
    return a->status == b->status && slice_equal(buffer_slice(&a->output), buffer_slice(&b->output)) &&
           (a->status == STATUS_NO_RESULT ||
            slice_equal(buffer_slice(&a->messages), buffer_slice(&b->messages)));
}

static void show(const char *title, const struct command_run *run)
{
    fprintf(stderr, "%s, status %d:\n%.*s%.*s\n", title, run->status,
            SLICE_ARGS(buffer_slice(&run->messages)), SLICE_ARGS(buffer_slice(&run->output)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    CLEANUP(descriptor_close) int fd = memfd_create("input", 0);
    struct slice input = { (const char *)data, size };
    struct random random = { hash_slice(input) };

    if (!descriptor_write(fd, input))
        abort();
    buffer_printf(
        &line, "%s --symfs=" FUZZ_ROOT " --buildid-dir=" FUZZ_ROOT " --kallsyms=/dev/null /proc/self/fd/%d",
        random_pick(&random, commands), fd);

    CLEANUP(command_run_deinit) struct command_run whole = run_command(buffer_string(&line));
    buffer_printf(&line, " --chunk-size=%zu", 1 + random_below(&random, 100));
    CLEANUP(command_run_deinit) struct command_run chunked = run_command(buffer_string(&line));

    if (whole.status == STATUS_USAGE || !are_alike(&whole, &chunked)) {
        show("whole", &whole);
        show(buffer_string(&line), &chunked);
        abort();
    }
    return 0;
}
