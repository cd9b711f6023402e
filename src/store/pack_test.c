#include "store/pack.h"

#include <zstd.h>

#include "store/pack_builder.h"
#include "store/shaping.h"
#include "support/random.h"
#include "support/small_profile.h"

#define STACKS 40

static const struct shape whole = { { DICTIONARY_FRAME_FIELDS, DICTIONARY_LABELS } };

struct packed {
    struct profile profile;
    struct record record;
    struct pack pack;
    struct part part;
    struct buffer bytes;
};

static uint32_t draw_name(struct random *random, struct name_table *names)
{
    static const char *const texts[] = { "", "main", "a;b", "f:a.c:7", "\xff\n", "/lib/x.so" };

    return name_table_intern(names, slice_from_string(random_pick(random, texts)));
}

static uint32_t draw_stack(struct random *random, struct profile *profile)
{
    struct name_table *names = profile->names;
    uint32_t node = small_stack(profile, "cycles;first");
    struct labels labels = NO_LABELS;

    for (size_t depth = random_below(random, 5); depth; depth--) {
        struct frame frame = { .name = draw_name(random, names) };

        frame.module = draw_name(random, names);
        frame.kind = (uint16_t)random_below(random, FRAME_ROOT + 1);
        node = stack_tree_child(&profile->tree, node, frame_intern(names, frame, DICTIONARY_FRAME_FIELDS));
    }
    labels.comm = draw_name(random, names);
    if (random_below(random, 2))
        labels.others = labels_add(names, 0, name_table_intern(names, SLICE("key")), labels.comm);
    return stack_tree_child(&profile->tree, node, labels_intern(names, labels));
}

static void packed_init(struct packed *packed, struct random *random)
{
    CLEANUP(pack_builder_deinit) struct pack_builder builder;

    *packed = (struct packed){ small_profile() };
    vector_push(&packed->record.events,
                (struct record_event){ SLICE("cycles"), .units = { UNIT_OF_SAMPLES }, .len = STACKS });
    for (uint64_t i = 0; i < STACKS; i++)
        vector_push(&packed->record.stacks,
                    (struct record_stack){ draw_stack(random, &packed->profile), 1ULL << i, i });
    pack_builder_init(&builder);
    packed->part = pack_builder_add(
        &builder, &(struct file_stacks){ packed->profile.names, &packed->profile.tree, &packed->record });
    packed->part.pack = &packed->pack;
    pack_builder_finish(&builder, &packed->pack, &packed->bytes);
}

static void packed_deinit(struct packed *packed)
{
    small_profile_deinit(&packed->profile);
    record_deinit(&packed->record);
    buffer_deinit(&packed->bytes);
}

static void assert_same_stack(const struct stack_tree *a, uint32_t one, const struct stack_tree *b,
                              uint32_t other)
{
    for (; a->nodes.items[one].parent != STACK_ROOT;
         one = a->nodes.items[one].parent, other = b->nodes.items[other].parent)
        assert_int_equal(a->nodes.items[one].frame, b->nodes.items[other].frame);
    assert_int_equal(other, SHAPED_TOP);
}

static void stacks_come_back_with_their_fields_and_labels(void **state)
{
    struct random random = { 1 };

    for (int round = 0; round < 50; round++) {
        CLEANUP(packed_deinit) struct packed packed;
        CLEANUP(dictionary_deinit) struct dictionary dictionary = { 0 };
        CLEANUP(record_deinit) struct record record = { 0 };
        CLEANUP(shaped_deinit) struct shaped shaped;

        packed_init(&packed, &random);
        shaped_init(&shaped, packed.profile.names);
        assert_true(
            dictionary_decode(&dictionary, pack_dictionary(&packed.pack, buffer_slice(&packed.bytes))));
        assert_null(shaped_fill(&shaped, &dictionary, &whole));
        assert_true(record_unpack(&record, pack_record(&packed.part, buffer_slice(&packed.bytes)),
                                  shaped.places.len));
        assert_int_equal(record.events.items[0].weight, (1ULL << STACKS) - 1);
        vector_for_each (stack, &record.stacks) {
            assert_int_equal(stack->weight, 1ULL << stack->samples);
            assert_same_stack(&packed.profile.tree, packed.record.stacks.items[stack->samples].node,
                              &shaped.profile.tree, shaped.places.items[stack->node]);
        }
    }
}

static void change_bytes(struct random *random, char *bytes, size_t len)
{
    for (size_t count = 1 + random_below(random, 3); count; count--)
        bytes[random_below(random, len)] = (char)random_below(random, random_below(random, 2) ? 8 : 256);
}

/* Checksums stop accidents, so these bytes get new ones. The sanitizers are the judge of what is accepted. */
static void any_bytes_with_a_right_checksum_are_safe_to_read(void **state)
{
    static const struct shape leaves = { { FRAME_FIELD_MODULE, .only_leaves = true }, .drops_roots = true };
    struct random random = { 2 };
    CLEANUP(packed_deinit) struct packed packed;
    char plain[4096], changed[4096];
    size_t accepted = 0, tries = 4000;

    packed_init(&packed, &random);
    for (size_t i = 0; i < tries; i++) {
        CLEANUP(dictionary_deinit) struct dictionary dictionary = { 0 };
        CLEANUP(record_deinit) struct record record = { 0 };
        CLEANUP(shaped_deinit) struct shaped shaped;
        size_t len = ZSTD_decompress(plain, sizeof(plain), packed.bytes.data, packed.pack.dictionary_size);

        shaped_init(&shaped, packed.profile.names);
        change_bytes(&random, plain, len);
        len = ZSTD_compress(changed, sizeof(changed), plain, len, 1);
        if (!dictionary_decode(&dictionary, (struct slice){ changed, len }))
            continue;
        accepted++;
        assert_null(shaped_fill(&shaped, &dictionary, i % 2 ? &whole : &leaves));

        len = packed.part.size - sizeof(uint64_t);
        memcpy(plain, pack_record(&packed.part, buffer_slice(&packed.bytes)).data, len);
        change_bytes(&random, plain, len);
        memcpy(plain + len, &(uint64_t){ hash_slice((struct slice){ plain, len }) }, sizeof(uint64_t));
        if (!record_unpack(&record, (struct slice){ plain, packed.part.size }, shaped.places.len))
            continue;
        vector_for_each (stack, &record.stacks)
            assert_in_range(stack->node, 0, shaped.places.len - 1);
    }
    assert_in_range(accepted, tries / 20, tries - tries / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_come_back_with_their_fields_and_labels),
        cmocka_unit_test(any_bytes_with_a_right_checksum_are_safe_to_read),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
