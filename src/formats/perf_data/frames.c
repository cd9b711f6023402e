#include "formats/perf_data/frames.h"

/* perf stops unwinding here too. */
#define UNWOUND_MAX 127

static inline struct located_frame frame_at(const struct address_space *space, uint64_t address)
{
    return (struct located_frame){ address, space };
}

/* A dump has the registers of the attr's mask, in perf's order. */
static void load_registers(struct unwind_state *state, uint64_t mask, struct slice dump)
{
    static const int8_t from_x86[] = { 0,  3,  2,  1,  4, 5, 6,  7,  16, -1, -1, -1,
                                       -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15 };
    bool is_x86 = state->machine == &unwind_x86_64;

    for (size_t offset = 0; mask; mask &= mask - 1, offset += 8) {
        size_t bit = (size_t)__builtin_ctzll(mask);

        if (bit == (is_x86 ? 8 : 32))
            state->pc = number_at(dump, offset, 8);
        if (is_x86 ? bit < ARRAY_LEN(from_x86) && from_x86[bit] >= 0 : bit < UNWIND_REGISTERS)
            state->registers[is_x86 ? (size_t)from_x86[bit] : bit] = number_at(dump, offset, 8);
    }
}

static void unwind(frame_vector *frames, struct unwinder *unwinder, const struct prepared_record *prepared,
                   const struct record_fields *fields)
{
    struct unwind_state state = { prepared->machine, .is_exact = true, .stack = fields->stack };

    load_registers(&state, prepared->attr->user_registers, fields->registers);
    state.stack_start = state.registers[state.machine->stack_pointer];
    for (int depth = 0; depth < UNWOUND_MAX; depth++) {
        /* A return address belongs to whatever follows the call. */
        uint64_t address = state.pc - !state.is_exact;
        const struct mapping *mapping = address_space_find(prepared->user, address);
        uint64_t place = address - (mapping ? mapping->bias : 0);
        bool is_file = mapping && mapping->image->kind == IMAGE_FILE && !(place >> 32);

        vector_push(frames, frame_at(prepared->user, address));
        if (!unwinder_step(unwinder, &state, is_file ? mapping->image : NULL, place,
                           is_file ? (uint64_t)mapping->number << 32 | place : 0))
            break;
    }
}

bool frames_collect(frame_vector *frames, struct unwinder *unwinder, const struct prepared_record *prepared,
                    struct slice record, const struct record_fields *fields)
{
    unsigned mode = record_misc(record) & PERF_RECORD_MISC_CPUMODE_MASK;
    const struct address_space *space = mode == PERF_RECORD_MISC_KERNEL ? prepared->kernel
                                        : mode == PERF_RECORD_MISC_USER ? prepared->user
                                                                        : NULL;

    frames->len = 0;
    vector_reserve(frames, fields->chain.len / 8 + 1);
    /* perf prints no address for a tracepoint without a chain. */
    if (!(prepared->attr->sample_type & PERF_SAMPLE_CALLCHAIN) &&
        prepared->attr->type != PERF_TYPE_TRACEPOINT)
        vector_push(frames, frame_at(space, fields->ip));
    for (size_t offset = 0; offset < fields->chain.len; offset += 8) {
        uint64_t address = number_at(fields->chain, offset, 8);

        if (address >= (uint64_t)PERF_CONTEXT_MAX)
            space = address == (uint64_t)PERF_CONTEXT_KERNEL ? prepared->kernel
                    : address == (uint64_t)PERF_CONTEXT_USER ? prepared->user
                                                             : NULL;
        else
            vector_push(frames, frame_at(space, address));
    }
    if (!fields->stack.len || !fields->registers.len)
        return true;
    if (prepared->machine && fields->has_64_bit_registers)
        unwind(frames, unwinder, prepared, fields);
    return prepared->machine && fields->has_64_bit_registers;
}
