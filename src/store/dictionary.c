#include "store/dictionary.h"

#include <zstd.h>
#include <zstd_errors.h>

#include "store/coding.h"

#define ZSTD_LEVEL 3
#define KEPT_FLAGS (FRAME_SHOWS_SOURCE | FRAME_CONTINUES_FUNCTION | FRAME_IS_INLINED)

_Static_assert(ID_FRAME == 1 && ID_LABELS == 2 && ID_LABEL == 3 && FRAME_ROOT == 5 && KEPT_FLAGS == 0x51,
               "stored folders hold these numbers");

/* An item that is no name is a list of earlier items, and for a frame also its kind and flags. */
enum {
    FRAME_NAME,
    FRAME_FUNCTION,
    FRAME_MODULE,
    FRAME_SOURCE,
    FRAME_PARTS
};
enum {
    LABELS_COMM,
    LABELS_OTHERS,
    LABELS_PARTS
};
enum {
    LABEL_KEY,
    LABEL_VALUE,
    LABEL_EARLIER,
    LABEL_PARTS
};

static const size_t part_counts[] = {
    [ID_FRAME] = FRAME_PARTS, [ID_LABELS] = LABELS_PARTS, [ID_LABEL] = LABEL_PARTS
};

struct composite {
    uint32_t parts[FRAME_PARTS];
    uint16_t kind, flags;
};

static uint32_t copy_name(struct name_table *to, const struct name_table *from, uint32_t id)
{
    return name_table_intern(to, name_table_get(from, id));
}

static uint32_t copy_others(struct name_table *to, const struct name_table *from, uint32_t others)
{
    id_vector chain = { 0 };
    uint32_t copy = 0;

    for (; others; others = label_get(from, others).earlier)
        vector_push(&chain, others);
    while (chain.len) {
        struct other_label label = label_get(from, chain.items[--chain.len]);
        uint32_t key = copy_name(to, from, label.key);

        copy = labels_add(to, copy, key, copy_name(to, from, label.value));
    }
    vector_deinit(&chain);
    return copy;
}

uint32_t dictionary_copy_id(struct name_table *to, const struct name_table *from, uint32_t id)
{
    if (name_table_type(from, id) == ID_LABELS) {
        struct labels labels = labels_get(from, id), copy = NO_LABELS;

        copy.comm = copy_name(to, from, labels.comm);
        copy.others = copy_others(to, from, labels.others);
        return labels_intern(to, copy);
    }

    struct frame frame = frame_get(from, id),
                 copy = { .kind = frame.kind, .flags = frame.flags & KEPT_FLAGS };
    copy.name = copy_name(to, from, frame.name);
    copy.function = copy_name(to, from, frame.function);
    copy.module = copy_name(to, from, frame.module);
    if (frame.flags & FRAME_SHOWS_SOURCE)
        copy.source = copy_name(to, from, frame.source);
    return frame_intern(to, copy, DICTIONARY_FRAME_FIELDS);
}

static struct composite composite_of(const struct name_table *names, uint32_t id, enum id_type type)
{
    if (type == ID_LABELS)
        return (struct composite){ { labels_get(names, id).comm, labels_get(names, id).others } };
    if (type == ID_LABEL) {
        struct other_label label = label_get(names, id);

        return (struct composite){ { label.key, label.value, label.earlier } };
    }

    struct frame frame = frame_get(names, id);
    return (struct composite){ { frame.name, frame.function, frame.module, frame.source },
                               frame.kind,
                               frame.flags };
}

/* A part that was interned just before its item is written as the distance, which is the same for most items.
 * Any other, such as a module, is written as its number, which recurs too. */
static void put_part(struct buffer *out, uint32_t id, uint32_t part)
{
    coding_put_number(out, part && id - part <= FRAME_PARTS ? id - part : (uint64_t)part + FRAME_PARTS + 1);
}

static uint32_t take_part(struct bytes *bytes, uint32_t id)
{
    uint64_t code = coding_take_number(bytes),
             part = code <= FRAME_PARTS ? id - code : code - FRAME_PARTS - 1;

    bytes->is_short |= part >= id;
    return part < id ? (uint32_t)part : 0;
}

static void put_item(struct buffer *out, const struct name_table *names, uint32_t id)
{
    enum id_type type = name_table_type(names, id);

    coding_put_number(out, type);
    if (type == ID_NAME) {
        coding_put_text(out, name_table_get(names, id));
        return;
    }

    struct composite item = composite_of(names, id, type);
    for (size_t i = 0; i < part_counts[type]; i++)
        put_part(out, id, item.parts[i]);
    if (type == ID_FRAME) {
        coding_put_number(out, item.kind);
        coding_put_number(out, item.flags);
    }
}

static struct composite take_composite(struct bytes *bytes, uint32_t id, enum id_type type)
{
    struct composite item = { 0 };

    for (size_t i = 0; i < part_counts[type]; i++)
        item.parts[i] = take_part(bytes, id);
    if (type == ID_FRAME) {
        item.kind = (uint16_t)coding_take_below(bytes, FRAME_ROOT + 1);
        item.flags = coding_take_number(bytes) & KEPT_FLAGS;
    }
    return item;
}

void dictionary_encode(struct buffer *out, const struct name_table *names, const struct stack_tree *tree)
{
    CLEANUP(buffer_deinit) struct buffer plain = { 0 };
    const struct stack_node *nodes = tree->nodes.items;
    uint32_t newest = 0;

    coding_put_number(&plain, name_table_count(names));
    for (uint32_t id = 1; id < name_table_count(names); id++)
        put_item(&plain, names, id);
    coding_put_number(&plain, tree->nodes.len);
    for (uint32_t i = 1; i < tree->nodes.len; i++)
        coding_put_number(&plain, (uint64_t)(i - 1 - nodes[i].parent) << 1 | !!nodes[i].tally);
    /* Items are numbered as they first occur, so a new one is a small step on from the newest so far. */
    for (uint32_t i = 1; i < tree->nodes.len; i++) {
        uint64_t item = nodes[i].frame;

        coding_put_number(&plain, item > newest ? (item - newest) << 1 | 1 : item << 1);
        newest = MAX_OF(newest, nodes[i].frame);
    }

    size_t room = ZSTD_compressBound(plain.len);
    size_t len = ZSTD_compress(buffer_reserve(out, room), room, plain.data, plain.len, ZSTD_LEVEL);
    /* With that much room, nothing else can fail. */
    if (ZSTD_isError(len))
        memory_exhausted();
    out->len += len;
}

void dictionary_deinit(struct dictionary *dictionary)
{
    buffer_deinit(&dictionary->bytes);
    vector_deinit(&dictionary->items);
    vector_deinit(&dictionary->nodes);
}

static bool decompress(struct buffer *out, struct slice packed)
{
    unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.len);

    /* A block has at least four bytes, and stands for at most ZSTD_BLOCKSIZE_MAX. */
    if (size > packed.len / 4 * ZSTD_BLOCKSIZE_MAX)
        return false;
    out->len = 0;

    size_t len = ZSTD_decompress(buffer_reserve(out, size), size, packed.data, packed.len);
    if (ZSTD_getErrorCode(len) == ZSTD_error_memory_allocation)
        memory_exhausted();
    out->len = ZSTD_isError(len) ? 0 : len;
    return out->len;
}

static bool has_fitting_parts(const struct dictionary *dictionary, struct composite item, enum id_type type)
{
    for (size_t i = 0; i < part_counts[type]; i++) {
        bool is_chain = type != ID_FRAME && i + 1 == part_counts[type] && item.parts[i];

        if (dictionary->items.items[item.parts[i]].type != (is_chain ? ID_LABEL : ID_NAME))
            return false;
    }
    return true;
}

static void decode_items(struct dictionary *dictionary, struct bytes *bytes)
{
    uint64_t count = coding_take_below(bytes, MIN_OF(bytes->rest.len, UINT32_MAX));

    vector_reserve(&dictionary->items, count + 1);
    dictionary->items.len = 0;
    vector_push(&dictionary->items, (struct dictionary_item){ .bytes = SLICE("") });
    for (uint32_t id = 1; id < count && !bytes->is_short; id++) {
        struct dictionary_item item = { coding_take_below(bytes, ID_LABEL + 1), .bytes = bytes->rest };

        if (item.type == ID_NAME)
            item.bytes = coding_take_text(bytes);
        else if (!has_fitting_parts(dictionary, take_composite(bytes, id, item.type), item.type))
            bytes->is_short = true;
        vector_push(&dictionary->items, item);
    }
}

static void decode_nodes(struct dictionary *dictionary, struct bytes *bytes)
{
    uint64_t count = coding_take_below(bytes, MIN_OF(bytes->rest.len + 1, UINT32_MAX)), newest = 0;
    const struct dictionary_item *items = dictionary->items.items;

    vector_reserve(&dictionary->nodes, count + 1);
    dictionary->nodes.len = MAX_OF(count, 1);

    struct dictionary_node *nodes = dictionary->nodes.items;
    nodes[STACK_ROOT] = (struct dictionary_node){ 0 };
    for (uint32_t i = 1; i < count; i++) {
        uint64_t code = coding_take_below(bytes, (uint64_t)i << 1);

        nodes[i] = (struct dictionary_node){ i - 1 - (uint32_t)(code >> 1), .is_end = code & 1 };
    }
    for (uint32_t i = 1; i < count && !bytes->is_short; i++) {
        uint64_t code = coding_take_number(bytes), item = (code >> 1) + (code & 1 ? newest : 0);

        bytes->is_short |= item >= dictionary->items.len || items[item].type == ID_LABEL ||
                           items[nodes[nodes[i].parent].item].type == ID_LABELS ||
                           (items[item].type == ID_LABELS && nodes[i].parent == STACK_ROOT);
        nodes[i].item = (uint32_t)item;
        newest = MAX_OF(newest, item);
    }
}

bool dictionary_decode(struct dictionary *dictionary, struct slice packed)
{
    if (!decompress(&dictionary->bytes, packed))
        return false;

    struct bytes bytes = { buffer_slice(&dictionary->bytes) };
    decode_items(dictionary, &bytes);
    decode_nodes(dictionary, &bytes);
    return !bytes.is_short && !bytes.rest.len;
}

static uint32_t name_of(struct dictionary *dictionary, struct name_table *names, uint32_t index)
{
    struct dictionary_item *item = &dictionary->items.items[index];

    if (!item->id)
        item->id = name_table_intern(names, item->bytes);
    return item->id;
}

static struct composite composite_at(const struct dictionary *dictionary, uint32_t index)
{
    const struct dictionary_item *item = &dictionary->items.items[index];

    return take_composite(&(struct bytes){ item->bytes }, index, item->type);
}

struct frame dictionary_frame(struct dictionary *dictionary, struct name_table *names, uint32_t item,
                              unsigned fields)
{
    if (dictionary->items.items[item].type == ID_NAME)
        return (struct frame){ .name = name_of(dictionary, names, item) };

    struct composite stored = composite_at(dictionary, item);
    struct frame frame = { .name = name_of(dictionary, names, stored.parts[FRAME_NAME]),
                           .kind = stored.kind,
                           .flags = stored.flags };

    if (fields & FRAME_FIELD_FUNCTION)
        frame.function = name_of(dictionary, names, stored.parts[FRAME_FUNCTION]);
    if (fields & FRAME_FIELD_MODULE)
        frame.module = name_of(dictionary, names, stored.parts[FRAME_MODULE]);
    if (stored.parts[FRAME_SOURCE] && fields & (FRAME_FIELD_SOURCE | FRAME_FIELD_SHOWN_SOURCE))
        frame_set_source(names, &frame, dictionary->items.items[stored.parts[FRAME_SOURCE]].bytes);
    return frame;
}

struct labels dictionary_labels(struct dictionary *dictionary, struct name_table *names, uint32_t item)
{
    struct composite stored = composite_at(dictionary, item);
    struct labels labels = NO_LABELS;
    id_vector chain = { 0 };

    labels.comm = name_of(dictionary, names, stored.parts[LABELS_COMM]);
    for (uint32_t at = stored.parts[LABELS_OTHERS]; at;
         at = composite_at(dictionary, at).parts[LABEL_EARLIER])
        vector_push(&chain, at);
    while (chain.len) {
        struct composite label = composite_at(dictionary, chain.items[--chain.len]);

        labels.others = labels_add(names, labels.others, name_of(dictionary, names, label.parts[LABEL_KEY]),
                                   name_of(dictionary, names, label.parts[LABEL_VALUE]));
    }
    vector_deinit(&chain);
    return labels;
}
