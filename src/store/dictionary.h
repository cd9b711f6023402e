/* A pack's dictionary: every name, frame and set of labels that its files have, and the tree of their stacks.
 * Of a frame it keeps the name, function, module, source line and kind; of labels, the comm and the further
 * keys. A stack's labels, if it has any, are its last node. */
#pragma once

#include "profile/frame.h"
#include "profile/labels.h"
#include "profile/stack_tree.h"

/* What must be read of an input for that. A source line is kept only where it is part of the name. */
#define DICTIONARY_FRAME_FIELDS \
    (FRAME_FIELD_FUNCTION | FRAME_FIELD_MODULE | FRAME_FIELD_SHOWN_SOURCE | FRAME_FIELD_CODE_KIND | \
     FRAME_FIELD_ROOT | FRAME_FIELD_INLINING)
#define DICTIONARY_LABELS (1U << FIELD_COMM | 1U << FIELD_OTHER_LABELS)

/* Interns what a dictionary keeps of an id in another table. */
uint32_t dictionary_copy_id(struct name_table *to, const struct name_table *from, uint32_t id);

/* Appends the compressed dictionary. `names` holds only copied ids, and a node has a tally if a record refers
 * to it. */
void dictionary_encode(struct buffer *out, const struct name_table *names, const struct stack_tree *tree);

struct dictionary_item {
    enum id_type type;
    uint32_t id;        /* in the table that it was interned in; 0 until then */
    struct slice bytes; /* of a name, its text */
};

struct dictionary_node {
    uint32_t parent, item;
    bool is_end; /* of a stack */
};

/* Zero is empty. */
struct dictionary {
    struct buffer bytes;
    VECTOR(struct dictionary_item) items;
    VECTOR(struct dictionary_node) nodes; /* the first is the root, and a parent comes before its children */
};

void dictionary_deinit(struct dictionary *dictionary);

/* False if the bytes are damaged. */
bool dictionary_decode(struct dictionary *dictionary, struct slice packed);

/* These intern the texts that they need, always in the same table. A frame gets only the texts of `fields`.
 */
struct frame dictionary_frame(struct dictionary *dictionary, struct name_table *names, uint32_t item,
                              unsigned fields);
struct labels dictionary_labels(struct dictionary *dictionary, struct name_table *names, uint32_t item);
