/* A batch's folder, as queries see it. Open it, select files, choose events, and visit the stacks:
 *
 *     folder_open(&folder, "out");
 *     selection_init(&selection, &folder, &conditions, threads);
 *     selection_choose_events(&selection, NULL);
 *     selection_visit(&selection, &(struct visit){ names, &shape, threads, .take = add_file, .context = sums
 * });
 *
 * An open folder stays as it was when it was opened, whatever a job does meanwhile. cli/folder_input.h has
 * what a command adds to this: the shape that its options ask for, and the messages. */
#pragma once

#include "store/condition.h"
#include "store/keys.h"
#include "store/record.h"
#include "store/shaping.h"
#include "store/state.h"

struct folder {
    struct state state; /* `state.facts` has the layout, for keys.h, and the folding options */
    bool lacks_files;   /* the journal of a folder of format 1 has lost lines */
};

/* Borrows `path`. Call folder_close() even after an error. */
struct error *folder_open(struct folder *folder, const char *path);
void folder_close(struct folder *folder);

/* Samples that name no event have that of their output: `samples` or `jstack`. */
struct folder_event {
    struct slice name;
    unsigned flags; /* enum record_flag, of any file */
    struct unit_set units;
    uint64_t weight, samples; /* before any condition on labels */
    bool overflows, is_chosen;
    uint64_t label_hash;
};

struct selection {
    const struct folder *folder;
    /* Sorted by path. One whose stacks cannot be read has its `loss`, and is not visited. */
    VECTOR(struct entry *) files;
    size_t partial_files, failed_files; /* that meet the conditions, as the ledger has them */
    VECTOR(struct folder_event) events; /* the default first, then by their samples */

    condition_vector on_labels; /* borrowed */
    struct name_table *texts;
    struct id_map event_indexes; /* by `label_hash`, plus 1 */
};

/* Selects the files that meet all conditions, checks their stored stacks, and lists their events. Fails, with
 * the values that there are, if the conditions leave no file. A condition whose key is not the folder's is
 * one on labels, which only a visit applies. `conditions` may be NULL. Call selection_deinit() even after an
 * error.
 */
struct error *selection_init(struct selection *selection, struct folder *folder,
                             const condition_vector *conditions, unsigned threads);
void selection_deinit(struct selection *selection);

/* Sets `is_chosen` for the events that --event-filter matches, and fails if there is none. NULL chooses the
 * default: the event with the most samples. */
struct error *selection_choose_events(struct selection *selection, const char *filter);

/* The stacks of one file and one chosen event. Several of them may end at the same node. */
struct visited {
    unsigned thread;    /* below the visit's `threads`, for sums that need no lock */
    size_t file, event; /* indexes in the selection */
    struct unit_set units;
    /* The parents of a stack's node lead up to SHAPED_TOP, and a node's frame is an id of the visit's
     * `names`. If the shape needs labels, they are the last node. If it needs only leaves and rewrites
     * nothing, the leaf is the only frame. */
    const struct stack_tree *tree;
    bool is_new_tree; /* many files share a tree, so what was worked out for its nodes holds until this is set
                       */
    const struct record_stack *stacks;
    size_t count;
};

struct visit {
    struct name_table *names;
    const struct shape *shape;
    unsigned threads;
    bool weighs_samples; /* a stack's weight is its number of samples */
    const string_vector
        *keys; /* optional: the visit fails unless each is a key of the folder or of a label */
    /* Called on several threads at once, in no fixed order. A file that has outgrown the batch's memory comes
     * in several calls, whose stacks add up. What it gets is valid during the call. */
    void (*take)(void *context, const struct visited *visited);
    void *context;
};

/* Fails if a condition on labels has a key that no sample has, or leaves no stack. A file may still turn out
 * to be lost. */
struct error *selection_visit(const struct selection *selection, const struct visit *visit);
