#include "batch/repack.h"

#include "base/hash.h"
#include "store/scan.h"

struct copying {
    struct packer *packer;
    const struct part **new_parts; /* by entry */
};

static struct error *copy_part(void *context, const struct scan_item *item, const struct file_stacks *stacks)
{
    struct copying *copying = context;

    return packer_add(copying->packer, &copying->new_parts[item->index], stacks);
}

struct pack_use {
    const struct pack *pack;
    uint64_t used_size;
    bool is_flawed, must_go;
};

struct pack_uses {
    VECTOR(struct pack_use) uses;
    struct id_map indexes; /* by the hash of the name, plus 1 */
};

static struct pack_use *use_of(struct pack_uses *uses, const struct pack *pack)
{
    uint32_t index = id_map_intern(&uses->indexes, hash_slice(slice_from_string(pack->name)),
                                   (uint32_t)uses->uses.len + 1);

    if (index > uses->uses.len)
        vector_push(&uses->uses, (struct pack_use){ pack });
    return &uses->uses.items[index - 1];
}

/* Without `uses`, every part is copied. */
static struct error *repack(struct packer *packer, const entry_vector *entries, struct pack_uses *uses)
{
    static const struct shape whole = { { DICTIONARY_FRAME_FIELDS, DICTIONARY_LABELS } };
    CLEANUP(memory_release) const struct part **new_parts = memory_zeroed(entries->len, sizeof(*new_parts));
    struct copying copying = { packer, new_parts };
    CLEANUP(scanner_deinit) struct scanner scanner = { &whole, .take = copy_part, .context = &copying };
    CLEANUP(scan_deinit) struct scan scan = { 0 };

    for (size_t i = 0; i < entries->len; i++) {
        for (const struct part *part = entries->items[i]->parts; part && !entries->items[i]->loss;
             part = part->next) {
            if (!uses || use_of(uses, part->pack)->must_go) {
                scan_add_part(&scan, entries->items[i], part, i);
                continue;
            }

            struct part *same = entry_list_allocate(&packer->waiting, sizeof(*same));
            *same = (struct part){ part->pack, part->offset, part->size, new_parts[i] };
            new_parts[i] = same;
        }
    }

    struct error *error = scanner_read_all(&scanner, &scan);
    vector_for_each (item, &scan.items) {
        if (!error && !item->entry->loss)
            item->entry->parts = new_parts[item->index];
    }
    return error;
}

struct error *repack_all(struct packer *packer, const entry_vector *entries)
{
    return repack(packer, entries, NULL);
}

struct error *repack_where_needed(struct packer *packer, const entry_vector *entries)
{
    struct pack_uses uses = { 0 };
    size_t small = 0, going = 0;

    vector_for_each (entry, entries) {
        for (const struct part *part = (*entry)->parts; part && !(*entry)->loss; part = part->next) {
            use_of(&uses, part->pack)->used_size += part->size;
            use_of(&uses, part->pack)->is_flawed |= part->pack->is_flawed;
        }
    }
    vector_for_each (use, &uses.uses) {
        use->must_go =
            use->pack->flags & PACK_IS_TEXT || use->is_flawed || use->used_size < use->pack->records_size;
        going += use->must_go;
        small += !!(use->pack->flags & PACK_IS_SMALL);
    }
    vector_for_each (use, &uses.uses)
        use->must_go |= use->pack->flags & PACK_IS_SMALL && (going || small > 1);

    struct error *error = going || small > 1 ? repack(packer, entries, &uses) : NULL;
    vector_deinit(&uses.uses);
    id_map_deinit(&uses.indexes);
    return error ? error : packer_flush(packer);
}
