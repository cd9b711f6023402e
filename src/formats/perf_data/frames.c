#include "formats/perf_data/frames.h"

/* perf stops unwinding here too. */
#define UNWOUND_MAX 127

void frames_deinit(struct frames *frames)
{
    vector_deinit(&frames->list);
    unwinder_deinit(&frames->unwinder);
}

static inline void add_frame(struct frames *frames, const struct address_space *space, uint64_t address)
{
    vector_push(&frames->list, (struct located_frame){ address, space });
}

static inline struct unwind_site site_at(struct frames *frames, const struct address_space *space,
                                         uint64_t address)
{
    const struct mapping *mapping = frames_mapping(frames, (struct located_frame){ address, space });
    uint64_t place = address - (mapping ? mapping->bias : 0);

    if (!mapping || mapping->image->kind != IMAGE_FILE || place >> 32)
        return (struct unwind_site){ 0 };
    return (struct unwind_site){ mapping->image, place, (uint64_t)mapping->number << 32 | place };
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

static enum unwind_result walk_stack(struct frames *frames, const struct prepared_record *prepared,
                                     const struct record_fields *fields, bool takes_full_rules)
{
    struct unwind_state state = { prepared->attr->machine, .is_exact = true, takes_full_rules,
                                  .stack = fields->stack };
    enum unwind_result result = UNWOUND_TO_CALLER;

    load_registers(&state, prepared->attr->user_registers, fields->registers);
    state.stack_start = state.registers[state.machine->stack_pointer];
    for (int depth = 0; depth < UNWOUND_MAX && result == UNWOUND_TO_CALLER; depth++) {
        /* A return address belongs to whatever follows the call. */
        uint64_t address = state.pc - !state.is_exact;

        add_frame(frames, prepared->user, address);
        result = unwinder_step(&frames->unwinder, &state, site_at(frames, prepared->user, address));
    }
    return result;
}

static void unwind(struct frames *frames, const struct prepared_record *prepared,
                   const struct record_fields *fields)
{
    size_t len = frames->list.len;

    for (bool takes_full_rules = false;
         walk_stack(frames, prepared, fields, takes_full_rules) == UNWOUND_TOO_SHORTLY;
         takes_full_rules = true)
        frames->list.len = len;
}

/* On AArch64, a function that has not saved the link register has no frame record, so the kernel's chain
 * skips its caller. `leaf` is the index of the first user frame. */
static void insert_caller_of_leaf(struct frames *frames, size_t leaf, const struct prepared_record *prepared,
                                  const struct record_fields *fields)
{
    struct unwind_state state = { prepared->attr->machine };

    load_registers(&state, prepared->attr->user_registers, fields->registers);

    uint64_t caller = unwinder_caller_in_link(
        &frames->unwinder, &state, site_at(frames, prepared->user, frames->list.items[leaf].address));
    if (!caller || (leaf + 1 < frames->list.len && frames->list.items[leaf + 1].address == caller))
        return;
    add_frame(frames, prepared->user, caller);

    struct located_frame *next = &frames->list.items[leaf + 1];
    memmove(next + 1, next, (frames->list.len - leaf - 2) * sizeof(*next));
    *next = (struct located_frame){ caller, prepared->user };
}

/* The CPU's records of the calls that have not returned replace the user frames above the leaf. Each starts
 * with the addresses of the call and of its target. */
static void use_branches(struct frames *frames, size_t leaf, const struct prepared_record *prepared,
                         const struct record_fields *fields, bool is_in_user_space)
{
    if (leaf < frames->list.len)
        frames->list.len = leaf + 1;
    else if (is_in_user_space && fields->ip)
        add_frame(frames, prepared->user, fields->ip);
    else if (fields->branches.len)
        add_frame(frames, prepared->user, number_at(fields->branches, 8, 8));
    frames->first_branch = frames->list.len;
    for (size_t offset = 0; offset < fields->branches.len; offset += BRANCH_LEN)
        add_frame(frames, prepared->user, number_at(fields->branches, offset, 8));
}

/* Returns the index at which the user frames start, or SIZE_MAX if the chain has no user part. */
static ALWAYS_INLINE size_t add_chain(struct frames *frames, const struct prepared_record *prepared,
                                      struct slice chain, const struct address_space *space)
{
    size_t leaf = SIZE_MAX, len = frames->list.len;

    vector_reserve(&frames->list, len + chain.len / 8);
    for (size_t offset = 0; offset < chain.len; offset += 8) {
        uint64_t address;

        memcpy(&address, chain.data + offset, sizeof(address));
        if (address < (uint64_t)PERF_CONTEXT_MAX) {
            frames->list.items[len++] = (struct located_frame){ address, space };
        } else if (address == (uint64_t)PERF_CONTEXT_USER || address == CONTEXT_USER_DEFERRED) {
            space = prepared->user;
            leaf = len;
        } else {
            space = address == (uint64_t)PERF_CONTEXT_KERNEL ? prepared->kernel : NULL;
        }
    }
    frames->list.len = len;
    return leaf;
}

enum frames_result frames_collect(struct frames *frames, const struct prepared_record *prepared,
                                  struct slice record, const struct record_fields *fields)
{
    const struct attr *attr = prepared->attr;
    unsigned mode = record_misc(record) & PERF_RECORD_MISC_CPUMODE_MASK;
    const struct address_space *space = mode == PERF_RECORD_MISC_KERNEL ? prepared->kernel
                                        : mode == PERF_RECORD_MISC_USER ? prepared->user
                                                                        : NULL;

    frames->list.len = 0;
    frames->first_branch = SIZE_MAX;
    /* perf prints no address for a tracepoint without a chain. */
    if (!(attr->sample_type & PERF_SAMPLE_CALLCHAIN) && attr->type != PERF_TYPE_TRACEPOINT &&
        !attr->is_wait_in_raw)
        add_frame(frames, space, fields->ip);

    size_t leaf = add_chain(frames, prepared, fields->chain, space);
    if (UNLIKELY(attr->defers_chain) && record_chain_cookie(fields->chain)) {
        /* The cookie is no address. */
        frames->list.len = leaf;
        add_chain(frames, prepared, (struct slice){ prepared->deferred_chain, prepared->deferred_len },
                  prepared->user);
        if (!frames->list.len)
            add_frame(frames, space, fields->ip);
        if (!prepared->deferred_len)
            return FRAMES_CHAIN_NOT_SEEN;
    }
    if (UNLIKELY(attr->branch_type & PERF_SAMPLE_BRANCH_CALL_STACK) && leaf != SIZE_MAX) {
        use_branches(frames, leaf, prepared, fields, mode == PERF_RECORD_MISC_USER);
    } else if (fields->registers.len && fields->stack.len) {
        if (!attr->machine || !fields->has_64_bit_registers)
            return FRAMES_NOT_UNWOUND;
        unwind(frames, prepared, fields);
    } else if (fields->has_64_bit_registers && attr->machine == &unwind_aarch64 && leaf < frames->list.len) {
        insert_caller_of_leaf(frames, leaf, prepared, fields);
    }
    return FRAMES_WHOLE;
}
