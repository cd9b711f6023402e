#include "profile/labels.h"

uint32_t labels_intern(struct name_table *names, struct labels labels)
{
    return name_table_intern_record(names, ID_LABELS, &labels, sizeof(labels));
}

uint32_t labels_add(struct name_table *names, uint32_t others, uint32_t key, uint32_t value)
{
    struct other_label label = { key, value, others };

    return name_table_intern_record(names, ID_LABEL, &label, sizeof(label));
}

uint32_t labels_find(const struct name_table *names, uint32_t others, uint32_t key)
{
    for (struct other_label label = { .earlier = others }; label.earlier;) {
        name_table_get_record(names, label.earlier, &label, sizeof(label));
        if (label.key == key)
            return label.value;
    }
    return NAME_NONE;
}

bool labels_are_idle(const struct name_table *names, struct labels labels)
{
    struct slice comm = name_table_get(names, labels.comm);

    return labels.tid == 0 || slice_is(comm, "swapper") ||
           (slice_cut_prefix(&comm, "swapper/") && slice_all(comm, is_digit));
}
