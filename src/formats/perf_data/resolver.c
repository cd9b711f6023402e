#include "formats/perf_data/resolver.h"

#include "formats/perf/perf_address.h"

struct stack_step {
    struct located_frame frame;
    uint32_t node;
};

/* What a frame depends on. */
struct frame_identity {
    uint64_t place; /* or what image_find_function() has made of it */
    uint32_t image;
    uint8_t is_java, is_return_address;
    uint16_t is_function;
};

void resolver_deinit(struct resolver *resolver)
{
    for (size_t i = 0; i < LAST_STACKS; i++)
        vector_deinit(&resolver->last_stacks[i].steps);
}

static bool has_one_frame_per_function(const struct read_options *options)
{
    return !read_options_symbolise(options) && !options->show_addresses && !options->follows_symbols &&
           !(options->needs.frame_fields & FRAME_FIELD_ADDRESS);
}

/* The list starts with the path of a file that is missing, or NAME_NONE. Then come the frames. */
static const struct frame_list *find_frames(struct perf_namer *namer, const struct mapping *mapping,
                                            uint64_t address, bool is_java, bool is_return_address)
{
    struct collector *collector = namer->collector;
    struct image *image = mapping ? mapping->image : NULL;
    uint64_t place = address - (mapping ? mapping->bias : 0);
    struct frame_identity identity = { place, mapping ? mapping->number : 0, is_java, is_return_address };

    if (image && has_one_frame_per_function(collector->options))
        identity.is_function = image_find_function(image, &identity.place);

    struct frame_key key =
        frame_key_make((struct slice){ (const char *)&identity, sizeof(identity) }, KEY_ADDRESS);
    const struct frame_list *list = frame_cache_find(&collector->cache, key);

    if (UNLIKELY(!list)) {
        namer->ids.len = 0;
        vector_push(&namer->ids, NAME_NONE);

        uint32_t missing = perf_name_address(namer, image, place, is_return_address, is_java);
        namer->ids.items[0] = missing;
        list = frame_cache_add(&collector->cache, key, namer->ids.items, namer->ids.len);
    }
    if (UNLIKELY(list->ids[0]))
        perf_note_missing_file(collector, list->ids[0]);
    return list;
}

static inline uint32_t descend(struct collector *collector, uint32_t node, const struct frame_list *list)
{
    for (uint32_t i = 1; i < list->len; i++)
        node = stack_tree_child(&collector->tree, node, list->ids[i]);
    return node;
}

/* A frame's line depends on the frame that it has called. */
static uint32_t find_node_with_lines(struct resolver *resolver, struct frames *frames, size_t count,
                                     const struct perf_thread *thread)
{
    const struct located_frame *list = frames->list.items;
    uint32_t node = thread->root;

    for (size_t i = count; i-- > 0;) {
        bool is_return_address =
            i && i < frames->first_branch && perf_is_return_address(list[i].address, list[i - 1].address);

        node = descend(resolver->namer->collector, node,
                       find_frames(resolver->namer, frames_mapping(frames, list[i]), list[i].address,
                                   thread->is_java, is_return_address));
    }
    return node;
}

/* Returns where the name is kept, and sets `wanted` to what must be there. */
static inline struct known_name *find_known(struct resolver *resolver, const struct mapping *mapping,
                                            uint64_t address, bool is_java, struct known_name *wanted)
{
    *wanted = (struct known_name){ address - (mapping ? mapping->bias : 0),
                                   (mapping ? mapping->number : 0) * 2 + is_java };
    return &resolver->known[hash_to_bits(wanted->place + ((uint64_t)wanted->image << 32), KNOWN_NAME_BITS)];
}

static inline bool is_known(const struct known_name *known, const struct known_name *wanted)
{
    return known->place == wanted->place && known->image == wanted->image && known->name;
}

static struct place_key key_of(struct known_name name)
{
    return (struct place_key){ name.place, name.image / 2, name.image % 2 ? FACT_NAME_IN_JAVA : FACT_NAME };
}

/* The recording's memo may outlive a name table, so it has each id together with its table. */
static uint64_t with_table(const struct resolver *resolver, uint32_t name)
{
    return name_table_serial(resolver->namer->collector->names) << 32 | name;
}

static bool ask_memo(const struct resolver *resolver, struct known_name wanted, struct known_name *known)
{
    uint64_t name;

    if (!place_memo_find(resolver->memo, key_of(wanted), &name) ||
        name != with_table(resolver, (uint32_t)name))
        return false;
    *known = (struct known_name){ wanted.place, wanted.image, (uint32_t)name };
    return true;
}

/* Keeps of the thread's last stack what the new one shares, unless something else has changed. */
static struct last_stack *cut_last_stack(struct resolver *resolver, const struct located_frame *end,
                                         size_t count, const struct prepared_record *sample,
                                         const struct perf_thread *thread)
{
    struct last_stack *last = &resolver->last_stacks[(uint32_t)sample->tid % LAST_STACKS];
    struct last_stack now = {
        resolver->namer->collector->tree.generation, thread->root,    sample->user ? sample->user->number : 0,
        sample->kernel ? sample->kernel->number : 0, thread->is_java, last->steps
    };
    bool is_valid = last->generation == now.generation && last->root == now.root && last->user == now.user &&
                    last->kernel == now.kernel && last->is_java == now.is_java;
    size_t most = is_valid ? MIN_OF(last->steps.len, count) : 0, shared = 0;

    for (const struct stack_step *step = last->steps.items; shared < most; shared++, step++) {
        end--;
        if (step->frame.address != end->address || step->frame.space != end->space)
            break;
    }
    *last = now;
    last->steps.len = shared;
    vector_reserve(&last->steps, count);
    return last;
}

uint32_t resolver_find_node(struct resolver *resolver, struct frames *frames,
                            const struct prepared_record *sample, const struct perf_thread *thread)
{
    struct collector *collector = resolver->namer->collector;
    const struct located_frame *list = frames->list.items;
    size_t count = collector->options->needs.only_leaves ? MIN_OF(frames->list.len, 1) : frames->list.len;

    if (!count || read_options_symbolise(collector->options))
        return find_node_with_lines(resolver, frames, count, thread);

    struct last_stack *last = cut_last_stack(resolver, list + count, count, sample, thread);
    uint32_t node = last->steps.len ? vector_last(&last->steps)->node : thread->root;
    bool is_missing_a_file = false;
    struct known_name wanted;

    count -= last->steps.len;
    /* Most addresses that are new to a worker are leaves. The memo answers while the callers are walked. */
    if (count && !is_known(find_known(resolver, frames_mapping(frames, list[0]), list[0].address,
                                      thread->is_java, &wanted),
                           &wanted))
        place_memo_prefetch(resolver->memo, key_of(wanted));
    for (size_t i = count; i-- > 0;) {
        const struct mapping *mapping = frames_mapping(frames, list[i]);
        struct known_name *known = find_known(resolver, mapping, list[i].address, thread->is_java, &wanted);

        if (LIKELY(is_known(known, &wanted)) || ask_memo(resolver, wanted, known)) {
            node = stack_tree_child(&collector->tree, node, known->name);
        } else {
            const struct frame_list *names =
                find_frames(resolver->namer, mapping, list[i].address, thread->is_java, false);

            if (names->len == 2 && !names->ids[0]) {
                *known = (struct known_name){ wanted.place, wanted.image, names->ids[1] };
                place_memo_add(resolver->memo, key_of(wanted), with_table(resolver, known->name));
            }
            /* Such frames are counted for the warning, so they must be looked up each time. */
            is_missing_a_file |= names->ids[0] != NAME_NONE;
            node = descend(collector, node, names);
        }
        if (!is_missing_a_file)
            last->steps.items[last->steps.len++] = (struct stack_step){ list[i], node };
    }
    return node;
}
