#include "symbols/short_rules.h"

#include <dwarf.h>

#include "base/bytes.h"
#include "base/search.h"

#define TABLE_HEADER_LEN 12
#define TABLE_ENTRY_LEN 8
#define RELATIVE_4_BYTES (DW_EH_PE_pcrel | DW_EH_PE_sdata4)
#define ROWS_REMEMBERED 8
/* In place of an offset. Neither fits a short rule. */
#define UNDEFINED INT64_MAX
#define UNUSUAL (INT64_MAX - 1)

struct row {
    uint64_t base; /* a register */
    int64_t distance, link_at, frame_pointer_at;
};

/* Runs the instructions of a common entry and then those of a function, up to an address. */
struct interpreter {
    const struct unwind_machine *machine;
    uint64_t code_factor, data_factor;
    uint64_t location, address;
    struct row row, initial, remembered[ROWS_REMEMBERED];
    size_t remembered_len;
};

struct short_rules short_rules_of(const struct elf_file *file)
{
    static const char usual_start[] = { 1, RELATIVE_4_BYTES, DW_EH_PE_udata4,
                                        DW_EH_PE_datarel | DW_EH_PE_sdata4 };
    GElf_Shdr index_header, frames_header;
    struct slice index = elf_file_bytes_of(elf_file_find_section(file, ".eh_frame_hdr", &index_header));
    struct slice frames = elf_file_bytes_of(elf_file_find_section(file, ".eh_frame", &frames_header));
    uint64_t table_len = number_at(index, 8, 4) * TABLE_ENTRY_LEN;

    if (!frames.len || index.len < TABLE_HEADER_LEN + table_len || gelf_getclass(file->elf) != ELFCLASS64 ||
        memcmp(index.data, usual_start, sizeof(usual_start)) != 0)
        return (struct short_rules){ 0 };
    return (struct short_rules){ slice_head(slice_skip(index, TABLE_HEADER_LEN), table_len), frames,
                                 index_header.sh_addr, frames_header.sh_addr };
}

static uint64_t signed_at(struct slice bytes, size_t offset)
{
    return (uint64_t)(int32_t)number_at(bytes, offset, 4);
}

/* LEB128. A negative number comes in two's complement. */
static uint64_t take_number(struct bytes *bytes, bool is_signed)
{
    uint64_t number = 0;

    for (unsigned shift = 7; shift < 64; shift += 7) {
        uint64_t byte = bytes_number(bytes, 1);

        number |= (byte & 0x7f) << (shift - 7);
        if (byte < 0x80)
            return is_signed && byte & 0x40 ? number | UINT64_MAX << shift : number;
    }
    bytes->is_short = true;
    return 0;
}

/* Without its length. */
static struct bytes entry_at(const struct short_rules *rules, uint64_t offset)
{
    struct bytes all = { rules->frames };

    bytes_take(&all, offset, 1);

    struct slice entry = bytes_take(&all, bytes_number(&all, 4), 1);
    return (struct bytes){ entry, all.is_short };
}

static int64_t *column_of(struct row *row, const struct unwind_machine *machine, uint64_t number)
{
    if (number == machine->link)
        return &row->link_at;
    return number == machine->frame_pointer ? &row->frame_pointer_at : NULL;
}

static bool set_column(struct interpreter *self, uint64_t number, int64_t place)
{
    int64_t *column = column_of(&self->row, self->machine, number);

    if (column)
        *column = place;
    return number != self->machine->stack_pointer && number < UINT8_MAX;
}

static bool save_register(struct interpreter *self, uint64_t number, struct bytes *code, bool is_signed)
{
    int64_t offset = (int64_t)(take_number(code, is_signed) * self->data_factor);

    return set_column(self, number, offset && offset == (int16_t)offset ? offset : UNUSUAL);
}

static bool restore_register(struct interpreter *self, uint64_t number)
{
    const int64_t *column = column_of(&self->initial, self->machine, number);

    return set_column(self, number, column ? *column : 0);
}

static bool run_extended(struct interpreter *self, unsigned operation, struct bytes *code)
{
    switch (operation) {
    case DW_CFA_nop:
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        self->location += bytes_number(code, 1U << (operation - DW_CFA_advance_loc1)) * self->code_factor;
        return true;
    case DW_CFA_def_cfa:
        self->row.base = take_number(code, false);
        self->row.distance = (int64_t)take_number(code, false);
        return true;
    case DW_CFA_def_cfa_register:
        self->row.base = take_number(code, false);
        return self->row.distance != UNDEFINED;
    case DW_CFA_def_cfa_offset:
        self->row.distance = (int64_t)take_number(code, false);
        return true;
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        return save_register(self, take_number(code, false), code, operation == DW_CFA_offset_extended_sf);
    case DW_CFA_restore_extended:
        return restore_register(self, take_number(code, false));
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        return set_column(self, take_number(code, false), operation == DW_CFA_undefined ? UNDEFINED : 0);
    case DW_CFA_remember_state:
        if (self->remembered_len == ROWS_REMEMBERED)
            return false;
        self->remembered[self->remembered_len++] = self->row;
        return true;
    case DW_CFA_restore_state:
        if (!self->remembered_len)
            return false;
        self->row = self->remembered[--self->remembered_len];
        return true;
    case DW_CFA_GNU_args_size:
        take_number(code, false);
        return true;
    default:
        return false;
    }
}

/* The commonest operations have their first operand in their low bits. */
static bool run(struct interpreter *self, struct bytes code)
{
    bool is_usual = true;

    while (is_usual && !code.is_short && code.rest.len && self->location <= self->address) {
        unsigned byte = (unsigned)bytes_number(&code, 1), operation = byte & 0xc0, operand = byte & 0x3f;

        if (operation == DW_CFA_advance_loc)
            self->location += operand * self->code_factor;
        else if (operation == DW_CFA_offset)
            is_usual = save_register(self, operand, &code, false);
        else if (operation == DW_CFA_restore)
            is_usual = restore_register(self, operand);
        else
            is_usual = run_extended(self, byte, &code);
    }
    return is_usual && !code.is_short;
}

static bool run_common_entry(struct interpreter *self, struct bytes entry)
{
    bool is_common = !bytes_number(&entry, 4) && bytes_number(&entry, 1) == 1;
    struct slice augmentation = slice_take_until(&entry.rest, '\0');

    self->code_factor = take_number(&entry, false);
    self->data_factor = take_number(&entry, true);
    bytes_take(&entry, 1, 1);

    /* The others are for C++ exceptions. The encoding of addresses comes last in both. */
    struct slice data = bytes_take(&entry, take_number(&entry, false), 1);
    bool is_usual = (slice_is(augmentation, "zR") && data.len == 1) ||
                    (slice_is(augmentation, "zPLR") && (data.len == 7 || data.len == 11));

    if (!is_common || !is_usual || slice_last(data) != RELATIVE_4_BYTES || !run(self, entry))
        return false;
    self->initial = self->row;
    return !self->location && !self->remembered_len;
}

static struct short_rule shorten(struct row row, const struct unwind_machine *machine)
{
    if ((row.base != machine->stack_pointer && row.base != machine->frame_pointer) ||
        (uint64_t)row.distance >> 27 || row.link_at == UNUSUAL || row.frame_pointer_at == UNUSUAL)
        return (struct short_rule){ RULE_TOO_LONG };
    if (row.link_at == UNDEFINED)
        return (struct short_rule){ RULE_OUTERMOST };
    return (struct short_rule){ row.base == machine->stack_pointer ? RULE_FROM_STACK : RULE_FROM_FRAME,
                                (int)row.distance, (int16_t)row.link_at,
                                (int16_t)(row.frame_pointer_at == UNDEFINED ? 0 : row.frame_pointer_at) };
}

struct short_rule short_rules_find(const struct short_rules *rules, const struct unwind_machine *machine,
                                   uint64_t address)
{
    size_t count = search_count(i, rules->table.len / TABLE_ENTRY_LEN,
                                rules->table_base + signed_at(rules->table, i * TABLE_ENTRY_LEN) <= address);

    if (!count)
        return (struct short_rule){ rules->table.len ? RULE_NONE : RULE_TOO_LONG };

    uint64_t offset =
        rules->table_base + signed_at(rules->table, count * TABLE_ENTRY_LEN - 4) - rules->frames_address;
    struct bytes function = entry_at(rules, offset);
    uint64_t common_offset = offset + 4 - bytes_number(&function, 4);
    uint64_t start = rules->frames_address + offset + 8 + signed_at(bytes_take(&function, 1, 4), 0);
    uint64_t len = signed_at(bytes_take(&function, 1, 4), 0);
    struct interpreter interpreter = { machine, .row = { UINT64_MAX, UNDEFINED } };

    bytes_take(&function, take_number(&function, false), 1);
    if (function.is_short || address < start || len > INT32_MAX ||
        !run_common_entry(&interpreter, entry_at(rules, common_offset)))
        return (struct short_rule){ RULE_TOO_LONG };
    if (address - start >= len)
        return (struct short_rule){ RULE_NONE };
    interpreter.location = start;
    interpreter.address = address;
    return run(&interpreter, function) ? shorten(interpreter.row, machine)
                                       : (struct short_rule){ RULE_TOO_LONG };
}
