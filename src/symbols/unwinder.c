#include "symbols/unwinder.h"

#include <dwarf.h>

#include "base/hash.h"

#define RULES_MAX 200000
#define VALUES_MAX 16
/* AArch64 may sign a return address in its top bits. */
#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

const struct unwind_machine unwind_x86_64 = { 17, 6, 7, 16 }, unwind_aarch64 = { 32, 29, 31, 30 };

/* Operations that give a value, or the address of one. */
struct recipe {
    uint32_t first;
    uint8_t len, target;
};

struct unwind_rule {
    bool is_known, is_outermost, is_signal;
    uint8_t saved_count;
    struct recipe frame_address, saved[UNWIND_REGISTERS];
};

void unwinder_deinit(struct unwinder *unwinder)
{
    id_map_deinit(&unwinder->indexes);
    vector_deinit(&unwinder->rules);
    vector_deinit(&unwinder->operations);
}

static struct recipe keep(struct unwinder *unwinder, const Dwarf_Op *operations, size_t len, unsigned target)
{
    struct recipe recipe = { (uint32_t)unwinder->operations.len, (uint8_t)MIN_OF(len, UINT8_MAX),
                             (uint8_t)target };

    for (size_t i = 0; i < recipe.len; i++)
        vector_push(&unwinder->operations, operations[i]);
    return recipe;
}

static struct unwind_rule read_rule(struct unwinder *unwinder, const struct unwind_machine *machine,
                                    struct image *image, uint64_t place)
{
    CLEANUP(memory_release) Dwarf_Frame *frame = image ? image_find_frame(image, place) : NULL;
    struct unwind_rule rule = { 0 };
    Dwarf_Op *operations, room[3];
    size_t len;

    if (!frame)
        return rule;
    /* libdw keeps the expressions that it decodes in a tree of the image's. */
    pthread_mutex_lock(&image->lock);
    dwarf_frame_info(frame, NULL, NULL, &rule.is_signal);
    rule.is_known = !dwarf_frame_cfa(frame, &operations, &len) && len;
    rule.frame_address = keep(unwinder, operations, rule.is_known ? len : 0, 0);
    for (unsigned number = 0; number < machine->count; number++) {
        if (dwarf_frame_register(frame, (int)number, room, &operations, &len))
            continue;
        if (len)
            rule.saved[rule.saved_count++] = keep(unwinder, operations, len, number);
        else if (operations && number == machine->link)
            rule.is_outermost = true;
    }
    memory_check_errno();
    pthread_mutex_unlock(&image->lock);
    return rule;
}

static bool load_word(const struct unwind_state *state, uint64_t address, uint64_t *word)
{
    uint64_t offset = address - state->stack_start;

    if (state->stack.len < sizeof(*word) || offset > state->stack.len - sizeof(*word))
        return false;
    memcpy(word, state->stack.data + offset, sizeof(*word));
    return true;
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
    if (atom == DW_OP_plus || atom == DW_OP_minus)
        *left += atom == DW_OP_plus ? right : -right;
    else if (atom == DW_OP_mul)
        *left *= right;
    else if (atom == DW_OP_and)
        *left &= right;
    else if (atom == DW_OP_shl)
        *left <<= right % 64;
    else if (atom == DW_OP_ge)
        *left = (int64_t)*left >= (int64_t)right;
    else
        return false;
    return true;
}

/* The few operations that compilers, linkers and libc use in unwind tables. */
static bool evaluate(const struct unwinder *unwinder, const struct unwind_state *state, struct recipe recipe,
                     const uint64_t *frame_address, uint64_t *result)
{
    uint64_t values[VALUES_MAX + 1];
    bool is_value = !frame_address;
    size_t len = 0;

    for (size_t i = 0; i < recipe.len && len < VALUES_MAX; i++) {
        Dwarf_Op op = unwinder->operations.items[recipe.first + i];

        if (op.atom >= DW_OP_breg0 && op.atom <= DW_OP_breg31)
            values[len++] = state->registers[op.atom - DW_OP_breg0] + op.number;
        else if (op.atom == DW_OP_bregx || op.atom == DW_OP_regx)
            values[len++] =
                state->registers[op.number % UNWIND_REGISTERS] + (op.atom == DW_OP_bregx ? op.number2 : 0);
        else if (op.atom == DW_OP_call_frame_cfa && frame_address)
            values[len++] = *frame_address;
        else if (op.atom >= DW_OP_lit0 && op.atom <= DW_OP_lit31)
            values[len++] = op.atom - DW_OP_lit0;
        else if (op.atom >= DW_OP_const1u && op.atom <= DW_OP_consts)
            values[len++] = op.number;
        else if (len && op.atom == DW_OP_plus_uconst)
            values[len - 1] += op.number;
        else if (len && op.atom == DW_OP_deref)
            len *= load_word(state, values[len - 1], &values[len - 1]);
        else if (len > 1 && combine(op.atom, &values[len - 2], values[len - 1]))
            len--;
        else if (op.atom != DW_OP_stack_value)
            return false;
        is_value |= op.atom == DW_OP_stack_value || op.atom == DW_OP_regx;
    }
    if (len)
        *result = values[len - 1];
    return len && (is_value || load_word(state, *result, result));
}

/* For code with no tables, such as a JIT's. */
static bool follow_frame_pointer(struct unwind_state *state)
{
    uint64_t *registers = state->registers, frame = registers[state->machine->frame_pointer];

    if (frame < registers[state->machine->stack_pointer] ||
        !load_word(state, frame + 8, &registers[state->machine->link]) ||
        !load_word(state, frame, &registers[state->machine->frame_pointer]))
        return false;
    registers[state->machine->stack_pointer] = frame + 16;
    return true;
}

static bool apply(const struct unwinder *unwinder, const struct unwind_rule *rule, struct unwind_state *state)
{
    const struct unwind_machine *machine = state->machine;
    uint64_t frame_address, values[UNWIND_REGISTERS];
    bool is_known[UNWIND_REGISTERS];

    if (rule->is_outermost || !evaluate(unwinder, state, rule->frame_address, NULL, &frame_address))
        return false;
    for (size_t i = 0; i < rule->saved_count; i++) {
        is_known[i] = evaluate(unwinder, state, rule->saved[i], &frame_address, &values[i]);
        if (!is_known[i] && rule->saved[i].target == machine->link)
            return false;
    }
    state->registers[machine->stack_pointer] = frame_address;
    for (size_t i = 0; i < rule->saved_count; i++) {
        if (is_known[i])
            state->registers[rule->saved[i].target] = values[i];
    }
    return true;
}

/* Valid until the next call. */
static inline const struct unwind_rule *
find_rule(struct unwinder *unwinder, const struct unwind_machine *machine, struct unwind_site site)
{
    if (unwinder->rules.len == RULES_MAX)
        unwinder_deinit(unwinder);

    uint32_t index = id_map_intern(&unwinder->indexes, site.key, (uint32_t)unwinder->rules.len + 1) - 1;
    if (index >= unwinder->rules.len) {
        struct unwind_rule fresh = read_rule(unwinder, machine, site.image, site.place);

        vector_push(&unwinder->rules, fresh);
    }
    return &unwinder->rules.items[index];
}

uint64_t unwinder_caller_in_link(struct unwinder *unwinder, const struct unwind_state *state,
                                 struct unwind_site site)
{
    const struct unwind_rule *rule = find_rule(unwinder, state->machine, site);

    for (size_t i = 0; i < rule->saved_count; i++) {
        if (rule->saved[i].target == state->machine->link)
            return 0;
    }
    return rule->is_known && !rule->is_outermost ? state->registers[state->machine->link] & ADDRESS_MASK : 0;
}

static __attribute__((noinline)) struct short_rule
read_short_rule(struct place_memo *memo, const struct unwind_machine *machine, struct unwind_site site)
{
    struct place_key key = { site.place, (uint32_t)(site.key >> 32), FACT_SHORT_RULE };
    union {
        struct short_rule rule;
        uint64_t value;
    } found = { .value = 0 };

    if (!place_memo_find(memo, key, &found.value)) {
        found.rule = image_find_short_rule(site.image, machine, site.place);
        place_memo_add(memo, key, found.value);
    }
    return found.rule;
}

static inline struct short_rule find_short_rule(struct unwinder *unwinder,
                                                const struct unwind_machine *machine, struct unwind_site site)
{
    if (!site.image)
        return (struct short_rule){ RULE_NONE };

    struct kept_short_rule *kept = &unwinder->short_rules[hash_to_bits(site.key, SHORT_RULE_BITS)];
    if (UNLIKELY(kept->key != site.key))
        *kept = (struct kept_short_rule){ site.key, read_short_rule(unwinder->memo, machine, site) };
    return kept->rule;
}

static inline bool apply_short(struct short_rule rule, struct unwind_state *state)
{
    const struct unwind_machine *machine = state->machine;
    uint64_t *registers = state->registers;

    if (UNLIKELY(rule.kind < RULE_FROM_STACK))
        return rule.kind == RULE_NONE && follow_frame_pointer(state);

    uint64_t frame =
        registers[rule.kind == RULE_FROM_STACK ? machine->stack_pointer : machine->frame_pointer] +
        (uint64_t)rule.distance;
    if (rule.link_at && !load_word(state, frame + (uint64_t)rule.link_at, &registers[machine->link]))
        return false;
    if (rule.frame_pointer_at)
        load_word(state, frame + (uint64_t)rule.frame_pointer_at, &registers[machine->frame_pointer]);
    registers[machine->stack_pointer] = frame;
    state->has_taken_short_rule = true;
    return true;
}

static __attribute__((noinline)) bool take_full_rule(struct unwinder *unwinder, struct unwind_state *state,
                                                     struct unwind_site site)
{
    const struct unwind_rule *rule = find_rule(unwinder, state->machine, site);

    state->is_exact = rule->is_signal;
    return rule->is_known ? apply(unwinder, rule, state) : follow_frame_pointer(state);
}

enum unwind_result unwinder_step(struct unwinder *unwinder, struct unwind_state *state,
                                 struct unwind_site site)
{
    uint64_t stack_pointer = state->registers[state->machine->stack_pointer], pc = state->pc;
    struct short_rule rule = UNLIKELY(state->takes_full_rules)
                                 ? (struct short_rule){ RULE_TOO_LONG }
                                 : find_short_rule(unwinder, state->machine, site);

    if (UNLIKELY(rule.kind == RULE_TOO_LONG && state->has_taken_short_rule))
        return UNWOUND_TOO_SHORTLY;
    state->is_exact = false;
    if (!(LIKELY(rule.kind != RULE_TOO_LONG) ? apply_short(rule, state)
                                             : take_full_rule(unwinder, state, site)))
        return UNWOUND_TO_END;
    state->pc = state->registers[state->machine->link] & ADDRESS_MASK;
    return state->pc && (state->pc != pc || state->registers[state->machine->stack_pointer] != stack_pointer)
               ? UNWOUND_TO_CALLER
               : UNWOUND_TO_END;
}
