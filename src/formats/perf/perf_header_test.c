#include "formats/perf/perf_header.h"

#include "profile/sample.h"
#include "support/testing.h"

static struct header_case {
    const char *name, *line;
    const char *want; /* comm|pid|tid|cpu|time|period|event|frame */
} header_cases[] = {
    { "the default",
      "app  5266 [001]   156.764661:    2004008 cpu-clock:", "app||5266|1|156.764661|2004008|cpu-clock|" },
    { "a time in the comm",
      "x 12 [003] 4.5: 14179 [001]   501.021445: ev:", "x 12 [003] 4.5:||14179|1|501.021445||ev|" },
    { "a time in the payload", "a     1 1.000000: s:e: b 2 [003] 4.000000: x:", "a||1||1.000000||s:e|" },
    { "an exited task", ":-1    -1/-1    [002] 9.000000: ev:", ":-1|-1|-1|2|9.000000||ev|" },
    { "wide ids", "a 1234567/1234568 [000] 9.000000: 5 ev:", "a|1234567|1234568|0|9.000000|5|ev|" },
    { "misc and time of day",
      "a  5266 [001] K     2026-01-31 09:00:00.000000   1.000000: ev:", "a||5266|1|1.000000||ev|" },
    { "a guest", "VM: 4242 VCPU:001 a  5266 [001] 1.000000: ev:", "a||5266|1|1.000000||ev|" },
    { "the latency format", "     inl  5266   1   156.764661: 7 ev:", "inl||5266|1|156.764661|7|ev|" },
    { "a long thread name", "OkHttp ConnectionPool\t81200 [003] 1.000100:\t\t5 ev:",
      "OkHttp ConnectionPool||81200|3|1.000100|5|ev|" },
    { "no ids", "Shard 3   156.764661:", "Shard 3||||156.764661|||" },
    { "a decimal address is no period", "a     1 1.000000:            401200 f (/a)",
      "a||1||1.000000|||401200 f (/a)" },
    { "a data address is no frame", "a     1 1.000000: ev:     7fcca5e0c008", "a||1||1.000000||ev|" },
    { "the last of two frames", "a     1 1.000000: ev:             1000 d (//anon)             2000 f (/a)",
      "a||1||1.000000||ev|2000 f (/a)" },
    { "registers after the frame", "a     1 1.000000: ev:              2000 f (/a) ABI:2    AX:0x0",
      "a||1||1.000000||ev|2000 f (/a)" },
    { "a physical address after the frame", "a     1 1.000000: ev:              2000 f (/a)       1a2b3c000",
      "a||1||1.000000||ev|2000 f (/a)" },
    { "branches after the frame", "a     1 1.000000: ev:              2000 f (/a) 0x1/0x2/P/-/-/0",
      "a||1||1.000000||ev|2000 f (/a)" },
    { "squeezed spaces", "a 12345 1.000000: 7 ev: 2000 f+0x1 (/a)",
      "a||12345||1.000000|7|ev|2000 f+0x1 (/a)" },
    { "untimed: a tid", "inl  5266", "inl||5266|||||" },
    { "untimed: a period", "inl    2004008", "inl|||||2004008||" },
    { "untimed: both", "Shard 3  5266/5266     2004008 ev:", "Shard 3|5266|5266|||2004008|ev|" },
    { "untimed: a number in the comm", "Shard 3", "Shard 3|||||||" },
    { "untimed: a colon in the comm", "sshd: root  5266 ev:", "sshd: root||5266||||ev|" },
    { "untimed: one line", "             inl  5269    2004008      561a7595c2b6 leaf",
      "inl||5269|||2004008||561a7595c2b6 leaf" },
    { "untimed: only an event", "cpu-clock:      561a7595c2b6 leaf", "||||||cpu-clock|561a7595c2b6 leaf" },
};

static void append_id(struct buffer *out, int32_t id)
{
    buffer_append_byte(out, '|');
    if (id != ID_UNKNOWN)
        buffer_printf(out, "%d", id);
}

static void check_header(void **state)
{
    const struct header_case *row = *state;
    struct slice line = slice_from_string(row->line);
    CLEANUP(buffer_deinit) struct buffer got = { 0 };
    struct perf_header header;

    assert_true(perf_header_parse_timed(&header, line, true) ||
                perf_header_parse_untimed(&header, line, true));
    buffer_append(&got, header.comm);
    append_id(&got, header.pid);
    append_id(&got, header.tid);
    append_id(&got, header.cpu);
    buffer_printf(&got, "|%.*s|%.*s|%.*s|%.*s", SLICE_ARGS(header.time), SLICE_ARGS(header.period),
                  SLICE_ARGS(header.event), SLICE_ARGS(header.frame));
    assert_string_equal(buffer_string(&got), row->want);
}

int main(void)
{
    return run_table(header_cases, check_header);
}
