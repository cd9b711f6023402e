#include "formats/perf_data/record.h"

#include <time.h>

#include "profile/sample.h"

#define FLAG_INHERIT (1 << 1)
#define FLAG_FREQUENCY (1 << 10)
#define FLAG_SAMPLE_ID_ALL (1 << 18)
#define FLAG_DEFER_CHAIN (UINT64_C(1) << 38)
#define TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

static size_t words_in(uint64_t type, uint64_t fields)
{
    return (size_t)__builtin_popcountll(type & fields);
}

/* Each of these fields is a word. They lie in this order, but a trailer has the identifier last. */
static struct field_places place_fields(uint64_t type, bool is_trailer)
{
    struct field_places places = { 0 };
    const struct {
        uint64_t bit;
        uint8_t *place;
    } fields[] = {
        { is_trailer ? 0 : PERF_SAMPLE_IDENTIFIER },
        { is_trailer ? 0 : PERF_SAMPLE_IP, &places.ip },
        { PERF_SAMPLE_TID, &places.ids },
        { PERF_SAMPLE_TIME, &places.time },
        { is_trailer ? 0 : PERF_SAMPLE_ADDR },
        { PERF_SAMPLE_ID },
        { PERF_SAMPLE_STREAM_ID },
        { PERF_SAMPLE_CPU, &places.cpu },
        { is_trailer ? 0 : PERF_SAMPLE_PERIOD, &places.period },
        { is_trailer ? PERF_SAMPLE_IDENTIFIER : 0 },
    };

    for (size_t i = 0; i < ARRAY_LEN(fields); i++) {
        if (fields[i].place)
            *fields[i].place = type & fields[i].bit ? places.len : FIELD_ABSENT;
        places.len += type & fields[i].bit ? 8 : 0;
    }
    return places;
}

struct attr attr_decode(struct slice bytes)
{
    uint64_t type = number_at(bytes, 24, 8), flags = number_at(bytes, 40, 8),
             registers = number_at(bytes, 80, 8);

    return (struct attr){
        .type = (uint32_t)number_at(bytes, 0, 4),
        .config = number_at(bytes, 8, 8),
        .period = flags & FLAG_FREQUENCY ? 1 : number_at(bytes, 16, 8),
        .sample_type = type,
        .in_sample = place_fields(type, false),
        .in_trailer = place_fields(flags & FLAG_SAMPLE_ID_ALL ? type : 0, true),
        .read_format = number_at(bytes, 32, 8),
        .has_trailer = flags & FLAG_SAMPLE_ID_ALL,
        .excludes_user = flags >> 4 & 1,
        .excludes_kernel = flags >> 5 & 1,
        .has_monotonic_clock = flags >> 25 & 1 && number_at(bytes, 92, 4) == CLOCK_MONOTONIC,
        .precision = flags >> 15 & 3,
        .defers_chain = flags & FLAG_DEFER_CHAIN,
        .counts_per_thread = flags & FLAG_INHERIT,
        .branch_type = number_at(bytes, 72, 8),
        .user_registers = registers,
        .user_register_count = (uint8_t)words_in(registers, UINT64_MAX),
    };
}

uint64_t record_event_id(const struct attr *any, struct slice record)
{
    uint64_t type = any->sample_type;
    bool is_first = type & PERF_SAMPLE_IDENTIFIER;

    if (!is_first && !(type & PERF_SAMPLE_ID))
        return 0;
    if (record_type(record) == PERF_RECORD_SAMPLE)
        return number_at(record,
                         8 + (is_first ? 0
                                       : 8 * words_in(type, PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                                PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)),
                         8);
    return any->has_trailer
               ? number_at(record,
                           record.len - 8 -
                               (is_first ? 0 : 8 * words_in(type, PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)),
                           8)
               : 0;
}

static size_t counter_words(const struct attr *attr)
{
    return 1 + words_in(attr->read_format, PERF_FORMAT_ID | READ_FORMAT_LOST |
                                               (attr->read_format & PERF_FORMAT_GROUP ? 0 : TIMES));
}

bool record_take_counter(const struct attr *attr, struct slice *counters, uint64_t *value, uint64_t *id)
{
    if (!(attr->read_format & PERF_FORMAT_ID) || counters->len < 8 * counter_words(attr))
        return false;
    *value = number_at(*counters, 0, 8);
    *id = number_at(*counters,
                    8 + (attr->read_format & PERF_FORMAT_GROUP ? 0 : 8 * words_in(attr->read_format, TIMES)),
                    8);
    *counters = slice_skip(*counters, 8 * counter_words(attr));
    return true;
}

/* A BPF program can fill in only the raw data, so the sample's own fields say nothing of the wait. */
static bool decode_wait(struct record_fields *fields)
{
    struct bytes raw = { fields->raw };

    fields->pid = (int32_t)bytes_number(&raw, 4);
    fields->tid = (int32_t)bytes_number(&raw, 4);
    fields->period = bytes_number(&raw, 8);
    fields->chain = bytes_take(&raw, bytes_number(&raw, 8), 8);
    return !raw.is_short;
}

static void decode_variable_fields(const struct attr *attr, struct bytes *bytes, struct record_fields *fields)
{
    uint64_t type = attr->sample_type;

    if (type & PERF_SAMPLE_READ) {
        bool is_group = attr->read_format & PERF_FORMAT_GROUP;
        uint64_t count = is_group ? bytes_number(bytes, 8) : 1;

        bytes_take(bytes, is_group ? words_in(attr->read_format, TIMES) : 0, 8);
        fields->counters = bytes_take(bytes, count, 8 * counter_words(attr));
    }
    if (type & PERF_SAMPLE_CALLCHAIN)
        fields->chain = bytes_take(bytes, bytes_number(bytes, 8), 8);
    if (type & PERF_SAMPLE_RAW) {
        fields->raw = bytes_take(bytes, bytes_number(bytes, 4), 1);
        bytes->is_short |= attr->is_wait_in_raw && !decode_wait(fields);
    }
    if (type & PERF_SAMPLE_BRANCH_STACK) {
        uint64_t count = bytes_number(bytes, 8);

        bytes_take(bytes, words_in(attr->branch_type, BRANCH_HAS_INDEX), 8);
        fields->branches = bytes_take(bytes, count, BRANCH_LEN);
        bytes_take(bytes, attr->branch_type & BRANCH_HAS_COUNTERS ? count : 0, 8);
    }

    uint64_t abi = type & PERF_SAMPLE_REGS_USER ? bytes_number(bytes, 8) : 0;
    fields->has_64_bit_registers = abi == PERF_SAMPLE_REGS_ABI_64;
    fields->registers = bytes_take(bytes, abi ? attr->user_register_count : 0, 8);
    if (type & PERF_SAMPLE_STACK_USER) {
        struct slice dump = bytes_take(bytes, bytes_number(bytes, 8), 1);

        fields->stack = slice_head(dump, dump.len ? bytes_number(bytes, 8) : 0);
    }
}

bool record_decode(const struct attr *attr, struct slice record, struct record_fields *fields)
{
    struct bytes bytes = { slice_skip(record, RECORD_HEADER_LEN) };
    bool is_sample = record_type(record) == PERF_RECORD_SAMPLE;
    const struct field_places *places = is_sample ? &attr->in_sample : &attr->in_trailer;

    if (!is_sample)
        bytes_take(&bytes, bytes.rest.len - places->len, 1);

    /* What is absent lies beyond these, and so reads as 0. */
    struct slice fixed = bytes_take(&bytes, places->len, 1);
    uint64_t ids = places->ids == FIELD_ABSENT ? UINT64_MAX : number_at(fixed, places->ids, 8);

    /* One by one, as compilers clear a whole struct with an instruction that takes longer than all the rest.
     */
    fields->ip = number_at(fixed, places->ip, 8);
    fields->time = number_at(fixed, places->time, 8) & INT64_MAX;
    fields->period = places->period == FIELD_ABSENT ? attr->period : number_at(fixed, places->period, 8);
    fields->pid = (int32_t)ids;
    fields->tid = (int32_t)(ids >> 32);
    fields->cpu = places->cpu == FIELD_ABSENT ? ID_UNKNOWN : (int32_t)number_at(fixed, places->cpu, 8);
    fields->counters = fields->chain = fields->raw = fields->branches = fields->registers = fields->stack =
        SLICE("");
    fields->has_64_bit_registers = false;
    if (is_sample)
        decode_variable_fields(attr, &bytes, fields);
    return !bytes.is_short;
}
