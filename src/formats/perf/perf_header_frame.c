#include "formats/perf/perf_header_frame.h"

#include "formats/perf/perf_frame.h"
#include "formats/perf/perf_word.h"
#include "symbols/symbol_tidy.h"

size_t perf_len_before_trailer(struct slice text)
{
    static const char *const labels[] = { " ABI:", " ilen: ", " insn: ", " IPC: " };

    for (size_t i = 0; i < ARRAY_LEN(labels); i++) {
        const char *label = slice_find(text, labels[i]);

        if (label)
            text = slice_between(text.data, label);
    }
    return slice_trim_end(text).len;
}

/* Cuts off the fields that follow the frame of a one-line sample. */
static struct slice without_trailer(struct slice frame)
{
    if (slice_last(frame) == ')' && !slice_find(frame, ") "))
        return frame;
    frame.len = perf_len_before_trailer(frame);
    if (perf_frame_has_module(frame))
        return frame;

    /* Branch stacks and physical addresses have no label, and hold no ") ". */
    for (size_t len = frame.len; len > 1; len--) {
        if (frame.data[len - 1] != ' ' || frame.data[len - 2] != ')')
            continue;

        struct slice head = slice_head(frame, len - 1);
        size_t module = perf_frame_last_group(head);
        bool is_path = module && module < head.len && head.data[module - 1] == ' ' &&
                       is_one_of(head.data[module + 1], "/[");
        return is_path ? head : frame;
    }

    const char *gap = slice_find(frame, "   ");
    return gap ? slice_between(frame.data, gap) : frame;
}

/* Where spaces were squeezed, only an offset or a module shows that a frame is one. */
static struct slice squeezed_frame(struct slice rest)
{
    struct slice text = rest;
    struct slice address = slice_take_word(&text);

    if (address.len > 16 || !slice_all(address, is_hex))
        return SLICE("");
    return perf_frame_has_module(text) || symbol_has_offset(text) ? slice_trim(rest) : SLICE("");
}

/* Whether a line's end holds neither an address, which is 17 blanks and hex digits in a row, nor anything
 * after a module. This is a quick test: false proves nothing. Reads up to 16 bytes before `text`. */
static bool is_symbol_and_module(struct slice text)
{
    const char *last = slice_end(text) - LANE_COUNT - 1;
    bool is_plain = slice_last(text) == ')';

    for (const char *at = text.data; is_plain; at += LANE_COUNT) {
        lanes bytes = lanes_load(MIN_OF(at, last)), next = lanes_load(MIN_OF(at, last) + 1);
        unsigned fits = lanes_mask(lanes_are_hex(bytes) | (lane_flags)(bytes <= ' '));

        is_plain = (fits & 0xff) != 0xff && fits >> 8 != 0xff &&
                   !lanes_mask((lane_flags)((bytes == ')') & (next == ' ')));
        if (at >= last)
            break;
    }
    return is_plain;
}

/* The usual one-line sample, whose fields end in two spaces, an address, and its symbol and module. */
static bool find_plain_frame(struct slice rest, struct slice *frame)
{
    const size_t address_end = PERF_ADDRESS_SPAN + 1;

    if (rest.len < address_end + 2 || !slice_starts_with(rest, "  ") || rest.data[address_end] != ' ' ||
        is_blank(rest.data[address_end + 1]) || rest.data[address_end + 1] == '|')
        return false;

    lanes address = lanes_load(rest.data + 2);
    size_t digits = lanes_count_last(lanes_mask(lanes_are_hex(address)));
    *frame = slice_skip(rest, address_end - digits);
    return digits && lanes_mask((lane_flags)(address == ' ')) == 0xffffU >> digits &&
           is_symbol_and_module(slice_skip(rest, address_end));
}

/* Data addresses and weights are 16 wide too. The sample's address is the last that has a symbol. */
struct slice perf_find_one_line_frame(struct slice rest, bool may_be_payload)
{
    struct slice plain;

    if (find_plain_frame(rest, &plain))
        return plain;
    const char *named = NULL, *bare = NULL, *previous = NULL;

    for (struct slice text = rest; text.len;) {
        bool is_first = text.len == rest.len;
        struct word word = take_first_word(&text);

        if (is_address(word)) {
            previous = word.text.data;
            /* The sample's address has a space of its own before it, and a data address does not. */
            bare = !is_first || word.span > PERF_ADDRESS_SPAN ? previous : NULL;
        } else if (previous) {
            named = slice_first(word.text) == '|' ? named : previous;
            previous = bare = NULL;
        }
    }
    if (!named && !bare)
        return may_be_payload ? SLICE("") : squeezed_frame(rest);
    return without_trailer(slice_between(named ? named : bare, slice_end(rest)));
}
