#include "store/scan.h"

#include <errno.h>
#include <unistd.h>

#include "base/threshold.h"
#include "engine/worker_pool.h"
#include "store/format_1.h"

#define TEXT_PART_MEMORY THRESHOLD(4 * MIB, 4 * KIB)

void scan_deinit(struct scan *scan)
{
    vector_deinit(&scan->items);
    vector_deinit(&scan->packs);
}

void scan_add_part(struct scan *scan, struct entry *entry, const struct part *part, size_t index)
{
    vector_push(&scan->items, (struct scan_item){ entry, part, index });
}

void scan_add(struct scan *scan, struct entry *entry, size_t index)
{
    for (const struct part *part = entry->parts; part; part = part->next)
        scan_add_part(scan, entry, part, index);
}

static int compare_packs(const struct scan_item *a, const struct scan_item *b)
{
    return a->part->pack == b->part->pack ? 0 : strcmp(a->part->pack->name, b->part->pack->name);
}

static int compare_items(const void *left, const void *right)
{
    const struct scan_item *a = left, *b = right;
    int order = compare_packs(a, b);

    return order ? order : ORDER_OF(a->index, b->index);
}

static int compare_groups(const void *left, const void *right)
{
    const struct scan_item *a = ((const struct scan_group *)left)->items,
                           *b = ((const struct scan_group *)right)->items;

    return a->index != b->index ? ORDER_OF(a->index, b->index) : compare_packs(a, b);
}

size_t scan_start(struct scan *scan)
{
    const struct scan_item *items = scan->items.items;

    vector_sort(&scan->items, compare_items);
    scan->packs.len = 0;
    scan->next_pack = 0;
    for (size_t i = 0; i < scan->items.len; i++) {
        if (!i || compare_packs(&items[i - 1], &items[i]) || items[i].part->pack->flags & PACK_IS_TEXT)
            vector_push(&scan->packs, (struct scan_group){ &items[i] });
        vector_last(&scan->packs)->count++;
    }
    vector_sort(&scan->packs, compare_groups);
    return scan->packs.len;
}

void scanner_deinit(struct scanner *scanner)
{
    buffer_deinit(&scanner->bytes);
    dictionary_deinit(&scanner->dictionary);
    record_deinit(&scanner->record);
}

/* The parts of one file may be read on several threads. */
static void lose(const struct scan_item *item, int cause)
{
    if (cause == ENOMEM)
        memory_exhausted();
    __atomic_store_n(&item->entry->loss, cause ? cause : LOSS_BY_DAMAGE, __ATOMIC_RELAXED);
}

static void move_stacks(struct record *record, const uint32_t *places)
{
    struct record_stack *stacks = record->stacks.items;
    size_t kept = 0;

    vector_for_each (event, &record->events) {
        size_t first = kept;

        for (size_t i = event->first; i < event->first + event->len; i++) {
            stacks[kept] = stacks[i];
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an event lies within the stacks */
            stacks[kept].node = places[stacks[i].node];
            kept += stacks[kept].node != STACK_NONE;
        }
        event->first = first;
        event->len = kept - first;
    }
    record->stacks.len = kept;
}

/* The pack is in `scanner->bytes`. `own_part`, if there is one, stands for that of the only item. */
static struct error *read_records(struct scanner *scanner, const struct scan_item *items, size_t count,
                                  const struct part *own_part)
{
    struct slice bytes = buffer_slice(&scanner->bytes);
    struct slice packed = pack_dictionary((own_part ? own_part : items->part)->pack, bytes);
    bool is_whole = packed.len && (!scanner->shape || dictionary_decode(&scanner->dictionary, packed));
    CLEANUP(shaped_deinit) struct shaped shaped = { 0 };
    struct file_stacks stacks = { scanner->names, &shaped.profile.tree, &scanner->record };
    struct error *error = NULL;

    if (is_whole && scanner->shape) {
        shaped_init(&shaped, scanner->names);
        error = shaped_fill(&shaped, &scanner->dictionary, scanner->shape);
    }
    for (const struct scan_item *item = items; item < items + count && !error; item++) {
        if (!is_whole ||
            !record_unpack(&scanner->record, pack_record(own_part ? own_part : item->part, bytes),
                           shaped.places.len)) {
            lose(item, 0);
            continue;
        }
        move_stacks(&scanner->record, shaped.places.items);
        error = scanner->take ? scanner->take(scanner->context, item, &stacks) : NULL;
        stacks.has_last_tree = true;
    }
    return error;
}

struct text_reading {
    struct scanner *scanner;
    const struct scan_item *item;
    bool has_own_error; /* which is no sign of damage */
};

static struct error *take_text_part(void *context, const struct file_stacks *stacks)
{
    struct text_reading *reading = context;
    CLEANUP(pack_builder_deinit) struct pack_builder builder;
    struct pack pack = { 0 };

    pack_builder_init(&builder);

    struct part part = pack_builder_add(&builder, stacks);
    part.pack = &pack;
    pack_builder_finish(&builder, &pack, &reading->scanner->bytes);

    struct error *error = read_records(reading->scanner, reading->item, 1, &part);
    reading->has_own_error = error;
    return error;
}

static struct error *take_text_events(void *context, const struct file_stacks *stacks)
{
    struct text_reading *reading = context;
    const struct scanner *scanner = reading->scanner;
    struct error *error = scanner->take ? scanner->take(scanner->context, reading->item, stacks) : NULL;

    reading->has_own_error = error;
    return error;
}

static struct error *read_text(struct scanner *scanner, const struct scan_item *item)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    struct text_reading reading = { scanner, item };
    struct error *error = scanner->shape
                              ? format_1_read_result(item->entry, TEXT_PART_MEMORY, take_text_part, &reading)
                              : format_1_read_result(item->entry, 0, take_text_events, &reading);

    if (!error || reading.has_own_error)
        return error;
    error_destroy(error);
    lose(item, access(pack_path(item->part->pack, &path), R_OK) ? errno : 0);
    return NULL;
}

bool scanner_next(struct scanner *scanner, struct scan *scan, struct error **error)
{
    size_t number = scan->next_pack++;

    if (number >= scan->packs.len)
        return false;

    const struct scan_item *items = scan->packs.items[number].items;
    size_t count = scan->packs.items[number].count;
    bool is_text = items->part->pack->flags & PACK_IS_TEXT;
    int cause = is_text ? 0 : pack_read(items->part->pack, &scanner->bytes);

    for (size_t i = 0; cause && i < count; i++)
        lose(&items[i], cause);
    if (!cause)
        *error = is_text ? read_text(scanner, items) : read_records(scanner, items, count, NULL);
    return !*error;
}

struct error *scanner_read_all(struct scanner *scanner, struct scan *scan)
{
    struct error *error = NULL;

    for (size_t packs = scan_start(scan); packs && !error; packs--) {
        scanner->names = name_table_create();
        scanner_next(scanner, scan, &error);
        name_table_destroy(scanner->names);
    }
    return error;
}

struct check {
    struct scan *scan;
    struct scanner scanner;
};

static void check_packs(void *context)
{
    struct check *check = context;
    CLEANUP(scanner_deinit) struct scanner scanner = check->scanner;
    struct error *error = NULL;

    while (scanner_next(&scanner, check->scan, &error))
        continue;
    error_destroy(error);
}

struct error *scan_check(struct scan *scan, unsigned threads,
                         struct error *(*take)(void *context, const struct scan_item *item,
                                               const struct file_stacks *stacks),
                         void *context)
{
    struct check check = { scan, { .take = take, .context = context } };
    size_t packs = scan_start(scan);

    return packs ? worker_pool_run(&(struct pool_task){ (unsigned)MIN_OF(threads, packs), check_packs,
                                                        .context = &check })
                 : NULL;
}
