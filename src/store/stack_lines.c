#include "store/stack_lines.h"

#include "store/dictionary.h"
#include "store/percent_code.h"

/* A coded frame is its name, function, module, source, kind and flags. Coded labels are this sign, the comm,
 * and keys with their values. All are written with %XX and end in a comma. */
#define LABELS_SIGN "@"
#define NODE_MEMORY 64

static void put_text(struct buffer *out, const struct name_table *names, uint32_t id)
{
    percent_encode(out, name_table_get(names, id));
    buffer_append_byte(out, ',');
}

static void put_labels(struct buffer *out, const struct name_table *names, struct labels labels)
{
    buffer_append_string(out, LABELS_SIGN);
    put_text(out, names, labels.comm);
    for (uint32_t id = labels.others; id; id = label_get(names, id).earlier) {
        put_text(out, names, label_get(names, id).key);
        put_text(out, names, label_get(names, id).value);
    }
}

static void put_frame(struct buffer *out, const struct name_table *names, struct frame frame)
{
    put_text(out, names, frame.name);
    if (!frame_keep(names, &frame, DICTIONARY_FRAME_FIELDS))
        return;
    put_text(out, names, frame.function);
    put_text(out, names, frame.module);
    put_text(out, names, frame.source);
    buffer_printf(out, "%u,%u,", frame.kind, frame.flags);
}

struct coder {
    const struct name_table *from;
    struct name_table *to;
    struct id_map ids;
    struct buffer text;
};

static uint32_t code_id(void *context, uint32_t id)
{
    struct coder *coder = context;
    uint32_t known = id_map_get(&coder->ids, id);

    if (known)
        return known;
    coder->text.len = 0;
    if (name_table_type(coder->from, id) == ID_LABELS)
        put_labels(&coder->text, coder->from, labels_get(coder->from, id));
    else
        put_frame(&coder->text, coder->from, frame_get(coder->from, id));
    return id_map_intern(&coder->ids, id, name_table_intern(coder->to, buffer_slice(&coder->text)));
}

struct error *stack_lines_write(const struct profile *profile, const char *path,
                                struct slice (*label_of)(void *context, uint32_t event), void *context)
{
    const struct stack_tree *from = &profile->tree;
    CLEANUP(memory_release) uint32_t *places = memory_zeroed(from->nodes.len, sizeof(*places));
    CLEANUP(stack_tree_deinit) struct stack_tree tree;
    struct coder coder = { profile->names, name_table_create() };

    stack_tree_init(&tree);
    for (uint32_t i = 1; i < from->nodes.len; i++) {
        struct stack_node node = from->nodes.items[i];
        uint32_t text = node.parent == STACK_ROOT ? name_table_intern(coder.to, label_of(context, node.frame))
                                                  : code_id(&coder, node.frame);

        places[i] = stack_tree_child(&tree, places[node.parent], text);
        if (node.tally)
            stack_tree_add(&tree, places[i], *stack_tree_tally(from, i));
    }

    struct error *error = spill_write_tree(path, &tree, coder.to);
    name_table_destroy(coder.to);
    id_map_deinit(&coder.ids);
    buffer_deinit(&coder.text);
    return error;
}

/* A frame of the line before. */
struct step {
    size_t end; /* in the line, with the `;` */
    uint32_t node;
};

struct line_reader {
    const struct line_reading *reading;
    struct name_table *names;
    struct stack_tree tree;
    struct record record;
    struct buffer last_line, text;
    VECTOR(struct step) steps;
    uint32_t root_labels; /* of the current root frame, in plain lines */
};

static uint32_t take_text(struct line_reader *reader, struct slice *rest)
{
    reader->text.len = 0;
    percent_decode(&reader->text, slice_take_until(rest, ','));
    return name_table_intern(reader->names, buffer_slice(&reader->text));
}

static uint32_t take_labels(struct line_reader *reader, struct slice text)
{
    struct labels labels = NO_LABELS;
    id_vector texts = { 0 };

    labels.comm = take_text(reader, &text);
    while (text.len)
        vector_push(&texts, take_text(reader, &text));
    for (; texts.len >= 2; texts.len -= 2)
        labels.others =
            labels_add(reader->names, labels.others, texts.items[texts.len - 2], texts.items[texts.len - 1]);
    vector_deinit(&texts);
    return labels_intern(reader->names, labels);
}

static uint32_t take_frame(struct line_reader *reader, struct slice text)
{
    struct frame frame = { .name = take_text(reader, &text) };
    uint64_t kind = 0, flags = 0;

    if (!text.len)
        return frame.name;
    frame.function = take_text(reader, &text);
    frame.module = take_text(reader, &text);
    frame.source = take_text(reader, &text);
    slice_to_number(slice_take_until(&text, ','), &kind);
    slice_to_number(slice_take_until(&text, ','), &flags);
    frame.kind = (uint16_t)kind;
    frame.flags = (uint16_t)flags;
    return frame_intern(reader->names, frame, DICTIONARY_FRAME_FIELDS);
}

static uint32_t id_of(struct line_reader *reader, struct slice text)
{
    if (reader->reading->is_coded)
        return slice_cut_prefix(&text, LABELS_SIGN) ? take_labels(reader, text) : take_frame(reader, text);

    struct labels labels = NO_LABELS;
    uint32_t name = name_table_intern(reader->names, text);

    if (!reader->reading->has_roots || reader->steps.len > 1)
        return name;
    labels.comm = name;
    reader->root_labels = labels_intern(reader->names, labels);
    return frame_intern(reader->names, (struct frame){ .name = name, .kind = FRAME_ROOT }, FRAME_FIELD_ROOT);
}

static uint32_t start_event(struct line_reader *reader, struct slice label)
{
    uint32_t id = name_table_intern(reader->names, label);
    struct record_event event = { name_table_get(reader->names, id), .first = reader->record.stacks.len };

    reader->reading->describe(reader->reading->context, &event);
    vector_push(&reader->record.events, event);
    return id;
}

/* Lines are sorted, so most frames are those of the line before. */
static uint32_t add_frames(struct line_reader *reader, struct slice line)
{
    size_t shared = 0, most = MIN_OF(line.len, reader->last_line.len);

    while (shared < most && line.data[shared] == reader->last_line.data[shared])
        shared++;
    while (reader->steps.len && vector_last(&reader->steps)->end > shared)
        reader->steps.len--;
    reader->last_line.len = 0;
    buffer_append(&reader->last_line, line);

    struct step step = reader->steps.len ? *vector_last(&reader->steps) : (struct step){ 0 };
    while (step.end <= line.len) {
        struct slice rest = slice_skip(line, step.end), text = slice_take_until(&rest, ';');

        step.end += text.len + 1;
        step.node = stack_tree_child(&reader->tree, step.node,
                                     reader->steps.len ? id_of(reader, text) : start_event(reader, text));
        vector_push(&reader->steps, step);
    }
    return step.node;
}

static void start_over(struct line_reader *reader)
{
    name_table_destroy(reader->names);
    reader->names = name_table_create();
    stack_tree_clear(&reader->tree);
    reader->record.events.len = reader->record.stacks.len = reader->steps.len = 0;
}

static struct error *pass_on(struct line_reader *reader)
{
    struct file_stacks stacks = { reader->names, &reader->tree, &reader->record };

    return reader->record.stacks.len ? reader->reading->take(reader->reading->context, &stacks) : NULL;
}

static struct error *take_line(void *context, struct slice line, struct tally amount)
{
    struct line_reader *reader = context;
    const struct line_reading *reading = reader->reading;
    uint32_t node = add_frames(reader, line);

    if (reader->steps.len < 2 || !percent_is_encoded(vector_last(&reader->record.events)->label))
        return error_create(ERROR_FAILED, "a line in it has no event");
    if (reading->has_roots)
        node = stack_tree_child(&reader->tree, node, reader->root_labels);
    if (reading->count_samples)
        amount.samples = reading->count_samples(reading->context, amount.weight);
    vector_push(&reader->record.stacks, (struct record_stack){ node, amount.weight, amount.samples });
    vector_last(&reader->record.events)->len++;
    if (2 * name_table_memory(reader->names) + reader->tree.nodes.len * NODE_MEMORY < reading->memory)
        return NULL;

    struct error *error = pass_on(reader);
    start_over(reader);
    return error;
}

struct error *stack_lines_read(const char *const *paths, size_t count, const struct line_reading *reading)
{
    struct line_reader reader = { reading };

    start_over(&reader);

    struct error *error = spill_merge(paths, count, (struct spill_sink){ take_line, &reader });
    if (!error)
        error = pass_on(&reader);
    name_table_destroy(reader.names);
    stack_tree_deinit(&reader.tree);
    record_deinit(&reader.record);
    buffer_deinit(&reader.last_line);
    buffer_deinit(&reader.text);
    vector_deinit(&reader.steps);
    return error;
}
