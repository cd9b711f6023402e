#include "cli/focus_report.h"

#include <unistd.h>

#include "cli/job_messages.h"
#include "output/writers.h"
#include "pipeline/listing.h"

#define FIELD(member) offsetof(struct focus_request, member)

/* clang-format off */
const struct cli_option focus_option_table[] = {
    { .name = "focus", .kind = OPTION_REGEX, .field = FIELD(calls), .value_name = "REGEX",
      .help = "show a function's callers and callees" },
    { .name = "source", .kind = OPTION_REGEX, .field = FIELD(sources), .value_name = "REGEX",
      .help = "show a function's source, with each line's share" },
    { .name = "source-dir", .kind = OPTION_TEXTS, .field = FIELD(source_folders), .value_name = "DIR",
      .help = "look for source files in DIR" },
    { 0 },
};
/* clang-format on */

void focus_request_deinit(struct focus_request *request)
{
    regex_vector_deinit(&request->calls);
    regex_vector_deinit(&request->sources);
    vector_deinit(&request->source_folders);
}

const char *focus_request_option(const struct focus_request *request)
{
    return request->sources.len ? "--source" : request->calls.len ? "--focus" : NULL;
}

struct error *focus_report_prepare(struct focus_request *request, struct job_settings *settings,
                                   const struct writer **writer)
{
    bool lists_lines = request->sources.len;
    const struct writer *same = writers_find(lists_lines ? RESULT_LISTING : RESULT_FOCUS, (*writer)->name);

    request->options.lists_lines = lists_lines;
    request->options.patterns = lists_lines ? &request->sources : &request->calls;
    if (lists_lines && request->calls.len)
        return error_create(ERROR_USAGE, "--focus and --source are two reports; ask for one at a time");
    if (!same)
        return error_create(ERROR_USAGE, "%s has no format '%s'", focus_request_option(request),
                            (*writer)->name);
    vector_for_each (folder, &request->source_folders) {
        if (access(*folder, R_OK))
            return error_create(ERROR_FAILED, "cannot read '%s': %m", *folder);
    }
    *writer = same;
    /* A file is found by its path. */
    settings->read.shows_full_paths |= lists_lines;
    return NULL;
}

static void tell_why_little(const struct focus *focus, const struct focus_request *request,
                            const struct job_settings *settings)
{
    if (focus->total.samples && !focus->matched)
        message_note("no function matches %s; report --children lists them%s", focus_request_option(request),
                     settings->read.adds_inlined ? "" : ", and --inline adds those that were inlined");
    else if (focus->matched && !focus->functions.len)
        message_note("no function reaches --percent-limit");
}

static bool has_lines(const struct focus *focus)
{
    vector_for_each (function, &focus->functions) {
        vector_for_each (line, &function->lines) {
            if (line->number)
                return true;
        }
    }
    return false;
}

static struct error *write_source(const struct focus *focus, const struct focus_request *request,
                                  const struct job_settings *settings, const struct writer *writer,
                                  struct output_file *output)
{
    CLEANUP(outcome_deinit) struct outcome notes = { 0 };
    CLEANUP(listing_deinit) struct listing listing = { 0 };

    if (focus->functions.len && !has_lines(focus))
        return error_create(ERROR_FAILED,
                            "--source needs source lines, and '%s' has none; build with -g, and give the "
                            "perf.data or the text of perf script, with the binary at hand",
                            name_table_get(focus->names, focus->functions.items[0].name).data);
    listing_init(&listing, focus,
                 &(struct source_search){ &request->source_folders, settings->debug_paths.symfs }, &notes);
    if (job_tell_notes(settings, &notes) >= SEVERITY_WARNING && settings->is_strict)
        return error_create(ERROR_FAILED, "no result is written, because of --strict");
    return writer->write(output, &listing, &(struct write_options){ 0 });
}

struct error *focus_report_write(const struct focus_request *request, const struct job_settings *settings,
                                 const struct profile *profile, const struct writer *writer,
                                 struct output_file *output, bool is_final)
{
    CLEANUP(focus_deinit) struct focus focus;

    focus_init(&focus, profile, &request->options);

    struct error *error = regex_vector_check(request->options.patterns);
    if (error)
        return error;
    if (is_final)
        tell_why_little(&focus, request, settings);
    if (request->options.lists_lines)
        return write_source(&focus, request, settings, writer, output);
    /* Single frames that a filter has left are no fault of the recording. */
    if (is_final && focus.functions.len && !focus.has_calls && !job_settings_filter(settings))
        return error_create(ERROR_FAILED,
                            "--focus needs call stacks, and each sample has only one frame; record "
                            "them with perf record -g");
    return writer->write(output, &focus, &(struct write_options){ 0 });
}
