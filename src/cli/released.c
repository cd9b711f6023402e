#include "cli/released.h"

#define OF_ALL \
    "output threads input-format chunk-size stats strict quiet help version event-filter all-events " \
    "weight off-cpu pid tid no-comm kernel jit all addrs raw-names demangle strip-ids rename hide " \
    "fold-recursion skip-after srcline inline context full-source-path symfs debug-dir buildid-dir " \
    "vmlinux kallsyms only-pid only-tid only-cpu only-comm include exclude time idle "
#define OF_JAVA \
    "states no-include-tname include-tid shorten-pkgs include-tname no-include-tid no-shorten-pkgs " \
    "noinclude-tname noinclude-tid noshorten-pkgs "
#define OF_RUNS "by interval min-samples min-duration gaps "
#define OF_DRAWING \
    "title subtitle width height minwidth fontsize countname colors hash reverse inverted flamechart "

const char *released_options(const char *command)
{
    static const struct {
        const char *command, *options;
    } released[] = {
        { "collapse", OF_ALL OF_JAVA OF_RUNS OF_DRAWING
          "format nthreads time-order runs co=context he=help re=rename w=weight " },
        { "runs", OF_ALL OF_RUNS "format " },
        { "report", OF_ALL OF_JAVA "format sort parent children limit percent-limit live " },
        { "flamegraph", OF_ALL OF_JAVA OF_DRAWING "format " },
        { "diff", OF_ALL OF_JAVA OF_DRAWING "format normalize strip-hex limit " },
        { "batch", OF_ALL OF_JAVA "layout group-by files-from memory-limit shard merge " },
    };

    for (size_t i = 0; i < ARRAY_LEN(released); i++) {
        if (!strcmp(command, released[i].command))
            return released[i].options;
    }
    return NULL;
}

struct slice released_meaning(const char *options, struct slice typed)
{
    struct slice found = { 0 };
    size_t count = 0;

    for (struct slice rest = slice_from_string(options ? options : ""); rest.len;) {
        struct slice meaning = slice_take_until(&rest, ' '), name = slice_take_until(&meaning, '=');

        if (slice_equal(name, typed))
            return meaning.len ? meaning : name;
        if (name.len > typed.len && slice_equal(slice_head(name, typed.len), typed)) {
            found = name;
            count++;
        }
    }
    return count == 1 ? found : (struct slice){ 0 };
}
