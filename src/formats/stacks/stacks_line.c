#include "formats/stacks/stacks_line.h"

#include "symbols/symbol_tidy.h"

struct slice bpftrace_take_map(struct slice *line)
{
    struct slice rest = *line;

    if (!slice_cut_prefix(&rest, "@"))
        return SLICE("");
    slice_take_while(&rest, is_word_byte);

    struct slice name = slice_between(line->data, rest.data);
    if (!slice_cut_prefix(&rest, "["))
        return SLICE("");
    *line = rest;
    return name;
}

bool bpftrace_cut_value(struct slice *line, struct slice *value)
{
    const char *bracket = slice_find_last_byte(*line, ']');

    if (!bracket || !slice_starts_with(slice_from(bracket, *line), "]:"))
        return false;
    *value = slice_trim_start(slice_from(bracket + 2, *line));
    if (slice_first(*value) == ':')
        return false;
    *line = slice_between(line->data, bracket);
    return true;
}

bool bcc_parse_task(struct slice line, struct slice *comm, int32_t *id)
{
    bool has_dash = slice_first(line) == '-' && is_blank(slice_first(slice_skip(line, 1)));
    uint64_t number;

    if (!slice_cut_suffix(&line, has_dash ? ")" : "]") ||
        !slice_to_number(slice_take_last_while(&line, is_digit), &number) || number > INT32_MAX ||
        !slice_cut_suffix(&line, has_dash ? " (" : " ["))
        return false;
    *comm = slice_trim_start(slice_skip(line, has_dash));
    *id = (int32_t)number;
    return true;
}

static bool is_address(struct slice word)
{
    return slice_cut_prefix(&word, "0x") && slice_all(word, is_hex);
}

bool dtrace_is_evident_frame(struct slice line)
{
    struct slice rest = line, module = slice_take_until(&rest, '`');

    return rest.len ? module.len && !is_blank(slice_last(module)) && !slice_find_byte(rest, '`') &&
                          !slice_find(module, "  ") && !slice_find(module, ": ")
                    : is_address(line);
}

bool stacks_is_chatter(struct slice line)
{
    static const char *const starts[] = { "Sampling at ", "Tracing ", "Attaching ", "Attached ", "Detaching",
                                          "WARNING: ",    "ERROR: ",  "dtrace: ",   "^C",        "```",
                                          "$ ",           "# ",       "% " };

    for (size_t i = 0; i < ARRAY_LEN(starts); i++) {
        if (slice_starts_with(line, starts[i]))
            return true;
    }

    /* DTrace prints a heading, and below it the CPU, id and name of the probe that prints. */
    struct slice rest = line;
    struct slice cpu = slice_take_word(&rest);
    struct slice id = slice_take_word(&rest);
    if (slice_all(cpu, is_digit) && slice_all(id, is_digit))
        return slice_find_byte(slice_take_word(&rest), ':') != NULL;
    rest = line;

    struct slice prompt = slice_take_word(&rest);
    return slice_ends_with(line, " FUNCTION:NAME") ||
           (is_one_of(slice_last(prompt), "$#") && (prompt.len == 1 || slice_find_byte(prompt, '@')));
}

/* The functions by which Linux is entered, or starts a thread of its own. */
static bool is_linux_entry(struct slice name)
{
    static const char *const starts[] = {
        "entry_SYS",
        "do_syscall_64",
        "asm_sysvec_",
        "asm_exc_",
        "asm_common_interrupt",
        "ret_from_fork",
        "secondary_startup_",
        "common_startup_64",
        "cpu_startup_entry",
        "__secondary_switched",
        "el0t_",
        "el0_s",
        "el0_irq",
        "el0_da",
        "system_call_",
        "ret_from_intr",
        "apic_timer_interrupt",
        "async_page_fault",
        "[Missed Kernel Stack]",
        "0xffff",
    };

    for (size_t i = 0; i < ARRAY_LEN(starts); i++) {
        if (slice_first(name) == starts[i][0] && slice_starts_with(name, starts[i]))
            return true;
    }
    return name.len == 16 && slice_starts_with(name, "ffff") && slice_all(name, is_hex);
}

static bool is_kernel_module(struct slice module)
{
    return slice_is(module, "unix") || slice_is(module, "genunix") || slice_is(module, "kernel") ||
           slice_is(module, "mach_kernel") || slice_is(module, "vmlinux") || slice_is(module, "netbsd") ||
           slice_starts_with(module, "kernel.");
}

/* Takes off the number and the address that verbose modes put first. */
static struct slice take_address(struct slice *line)
{
    const size_t digits_min = 6;
    struct slice rest = *line, word = slice_take_word(&rest);

    if (slice_cut_prefix(&word, "#") && slice_all(word, is_digit))
        word = slice_take_word(&rest);
    if (!rest.len || !(is_address(word) || (word.len >= digits_min && slice_all(word, is_hex))))
        return SLICE("");
    *line = slice_trim_start(rest);
    slice_cut_prefix(&word, "0x");
    return word;
}

/* bpftrace and libbpf print `(PATH)` after the name, and bcc `[NAME]`. */
static struct slice take_module(struct slice *line)
{
    struct slice rest = *line, word = slice_take_last_word(&rest);

    if (rest.len && word.len > 2 && slice_cut_prefix(&word, "[") && slice_cut_suffix(&word, "]")) {
        *line = slice_trim_end(rest);
        return word;
    }
    if (slice_cut_suffix(line, " (inlined)") || slice_last(*line) != ')')
        return SLICE("");

    const char *start = slice_starts_with(*line, "(/") ? line->data : slice_find(*line, " (/");
    if (!start && !(start = slice_find(*line, " ([")))
        return SLICE("");
    word = slice_between(start + 1 + (*start == ' '), slice_end(*line) - 1);
    *line = slice_between(line->data, start);
    return symbol_without_offset(word);
}

/* bpftrace's offsets are decimal. */
static struct slice without_offset(struct slice symbol)
{
    struct slice name = symbol;

    return slice_take_last_while(&name, is_digit).len && slice_cut_suffix(&name, "+")
               ? name
               : symbol_without_offset(symbol);
}

/* With debug information, bpftrace ends a frame in `@FILE:LINE`. */
static struct slice take_source(struct slice *line)
{
    struct slice file = *line;

    if (!slice_take_last_while(&file, is_digit).len || slice_last(file) != ':')
        return SLICE("");

    const char *sign = slice_find(file, "@/");
    if (!sign && !(sign = slice_find_last_byte(file, '@')))
        return SLICE("");

    struct slice source = slice_from(sign + 1, *line);
    *line = slice_between(line->data, sign);
    return source;
}

/* Fills in all but the name, and returns whether the frame proves to be the kernel's. */
static bool parse_linux_frame(struct slice line, struct frame_text *frame)
{
    struct slice address = take_address(&line);

    /* Some releases of bcc print Python's notation for bytes. */
    if (slice_starts_with(line, "b'") && line.len > 2 && slice_cut_suffix(&line, "'"))
        line = slice_skip(line, 2);
    slice_cut_prefix(&line, "[inlined] ");
    frame->source = take_source(&line);
    frame->module = take_module(&line);
    frame->function = without_offset(line);
    return is_linux_entry(frame->function) || is_linux_entry(address) || slice_is(frame->module, "kernel");
}

static bool parse_dtrace_frame(struct slice line, struct frame_text *frame)
{
    if (slice_find_byte(line, '`'))
        frame->module = slice_take_until(&line, '`');
    frame->function = symbol_without_offset(line);
    return is_kernel_module(frame->module);
}

struct stacks_frame stacks_name_frame(struct collector *collector, enum tracer tracer, struct slice line,
                                      struct buffer *scratch)
{
    const struct read_options *options = collector->options;
    struct frame_text frame = { .module = SLICE("") };
    struct stacks_frame named = { .proves_kernel = tracer == TRACER_DTRACE
                                                       ? parse_dtrace_frame(line, &frame)
                                                       : parse_linux_frame(line, &frame) };

    if (!frame.function.len)
        frame.function = SLICE("[unknown]");
    scratch->len = 0;
    if (tracer == TRACER_DTRACE && frame.module.len) {
        buffer_append(scratch, frame.module);
        buffer_append_byte(scratch, '`');
    }
    if (options->raw_names)
        buffer_append(scratch, frame.function);
    else
        symbol_append_without_arguments(scratch, frame.function);
    frame.name = buffer_slice(scratch);
    named.as_user = named.as_kernel = collector_frame(collector, &frame);
    frame.kind = FRAME_KERNEL;
    if (options->mark_kernel || options->needs.frame_fields)
        named.as_kernel = collector_frame(collector, &frame);
    return named;
}
