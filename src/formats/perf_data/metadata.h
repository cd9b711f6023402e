/* What a recording says of itself: its events, its machine and its binaries. Zero is empty. */
#pragma once

#include "base/arena.h"
#include "base/id_map.h"
#include "base/vector.h"
#include "formats/perf_data/record.h"

/* No more is read of a feature. */
#define SECTION_MAX (64 * MIB)

enum feature {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID = 2,
    FEATURE_HOST = 3,
    FEATURE_RELEASE = 4,
    FEATURE_MACHINE = 6,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_AUXTRACE = 18,
    FEATURE_FOLDER = 24,
};

struct recorded_build {
    struct slice path, id;
};

struct metadata {
    VECTOR(struct attr *) attrs; /* they never move */
    struct id_map attr_indexes;  /* by id, plus 1 */
    VECTOR(struct recorded_build) builds;
    struct id_map
        build_indexes; /* by the hash of a path, plus 1; paths that collide take the next free key */
    const char *host, *release, *machine; /* as uname has them; or NULL */
    bool has_damaged_tracing_data;
    unsigned version; /* rises with each record that may have changed an attr */
    struct arena strings;
};

void metadata_deinit(struct metadata *metadata);

void metadata_add_attr(struct metadata *metadata, struct slice attr, struct slice ids);
void metadata_add_feature(struct metadata *metadata, uint64_t feature, struct slice content);

/* Whether it is a record that pipe mode has in place of a header. */
bool metadata_is_in_record(struct slice record);
/* Takes such a record. That of the tracing data must be followed by the data. */
void metadata_add_record(struct metadata *metadata, struct slice record);

/* NULL if there is none. */
struct attr *metadata_attr_by_id(const struct metadata *metadata, uint64_t id);
struct attr *metadata_attr_of(const struct metadata *metadata, struct slice record);

/* Empty if none was recorded, or if files of several builds had this path. */
struct slice metadata_build_id(const struct metadata *metadata, struct slice path);
