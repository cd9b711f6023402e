/* The input is a manifest, a journal and the text of a result, parted by NUL. No state may crash a job, make
 * it touch a file outside its folder, or change what it makes of an archive that the state does not know. */
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/memory.h"
#include "fuzz/target.h"
#include "fuzz/whole_command.h"
#include "output/output_file.h"

#define RESULT_ID "0123456789abcdef0123456789abcdef"
#define STACKS "main;work 7\n"

static char scratch[] = "/tmp/foldstack-fuzz-XXXXXX";

static void require(bool holds)
{
    if (!holds)
        abort();
}

static uint64_t write_file(const char *path, struct slice text)
{
    CLEANUP(output_file_deinit) struct output_file file = { 0 };
    struct stat status;

    require(output_make_folders(path) && !output_file_open_scratch(&file, path));
    buffer_append(&file.text, text);
    require(!output_file_commit(&file) && !stat(path, &status));
    return (uint64_t)status.st_size;
}

static bool holds(const char *path, const char *text)
{
    char line[64] = "";
    FILE *file = fopen(path, "re");

    return file && fread(line, 1, sizeof(line) - 1, file) + !fclose(file) && !strcmp(line, text);
}

/* A line that ends in a tab gets its checksum, and `@` stands for the result's size: no mutation would hit
 * either. */
static void complete_journal(struct buffer *out, struct slice lines, uint64_t result_size)
{
    while (lines.len) {
        struct slice line = slice_take_until(&lines, '\n');
        size_t start = out->len;

        buffer_append(out, slice_take_until(&line, '@'));
        if (line.len)
            buffer_append_number(out, result_size);
        buffer_append(out, line);
        if (slice_last(buffer_slice(out)) == '\t')
            buffer_append_number(out, hash_slice(slice_skip(buffer_slice(out), start)));
        buffer_append_byte(out, '\n');
    }
}

static void write_state(struct slice input)
{
    CLEANUP(buffer_deinit) struct buffer journal = { 0 };
    struct slice manifest = slice_take_until(&input, '\0'), lines = slice_take_until(&input, '\0');

    write_file("job/.state/lock", SLICE(""));
    write_file("job/.state/manifest.json", manifest);
    complete_journal(&journal, lines, write_file("job/.state/results/" RESULT_ID ".zst", input));
    write_file("job/.state/journal.tsv", buffer_slice(&journal));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return remove(path);
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void remove_scratch(void)
{
    remove_tree(scratch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CLEANUP(memory_release) char *home = getcwd(NULL, 0);

    if (access(scratch, F_OK))
        require(mkdtemp(scratch) && !atexit(remove_scratch));
    require(!chdir(scratch));
    write_file("archive/input.folded", SLICE(STACKS));
    write_state((struct slice){ (const char *)data, size });

    CLEANUP(command_run_deinit) struct command_run query = run_command("report job");
    CLEANUP(command_run_deinit) struct command_run merge = run_command("batch --merge job -o merged");
    CLEANUP(command_run_deinit) struct command_run job = run_command("batch archive --keep -o job");

    require(query.status == STATUS_OK || query.messages.len);
    require(merge.status == STATUS_OK || merge.messages.len);
    require(job.status == STATUS_OK ? !access("job/samples.folded", F_OK) : job.messages.len);
    require(holds("archive/input.folded", STACKS));
    remove_tree("job");
    remove_tree("merged");
    require(!remove("archive/input.folded") && !remove("archive") && !chdir(home));
    /* It fails unless the folder is empty. */
    require(!rmdir(scratch) && !mkdir(scratch, 0700));
    return 0;
}
