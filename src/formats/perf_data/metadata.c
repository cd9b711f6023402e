#include "formats/perf_data/metadata.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "formats/perf/perf_event_name.h"
#include "formats/perf_data/tracing_data.h"

#define MISC_HAS_ID_LEN 0x8000
#define UPDATE_NAME 2

void metadata_deinit(struct metadata *metadata)
{
    vector_for_each (attr, &metadata->attrs)
        free(*attr);
    vector_deinit(&metadata->attrs);
    vector_deinit(&metadata->builds);
    id_map_deinit(&metadata->attr_indexes);
    id_map_deinit(&metadata->build_indexes);
    arena_deinit(&metadata->strings);
}

/* For a recording whose recorder was killed before it wrote the names. */
static const char *derive_name(struct metadata *metadata, const struct attr *attr)
{
    static const char *const names[][7] = {
        { "cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses",
          "bus-cycles" },
        { "cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations", "minor-faults",
          "major-faults" },
    };
    CLEANUP(buffer_deinit) struct buffer name = { 0 };

    if (attr->type < ARRAY_LEN(names) && (uint32_t)attr->config < ARRAY_LEN(names[0]))
        buffer_append_string(&name, names[attr->type][(uint32_t)attr->config]);
    else
        buffer_printf(&name, "type-%" PRIu32 "-config-%" PRIu64, attr->type, attr->config);
    if (attr->excludes_user || attr->excludes_kernel || attr->precision)
        buffer_printf(&name, ":%s%.*s",
                      attr->excludes_kernel ? "u"
                      : attr->excludes_user ? "k"
                                            : "",
                      (int)attr->precision, "ppp");
    return arena_copy(&metadata->strings, buffer_slice(&name)).data;
}

void metadata_add_attr(struct metadata *metadata, struct slice attr, struct slice ids)
{
    struct attr *added = memory_new(struct attr);

    *added = attr_decode(attr);
    added->name = derive_name(metadata, added);
    vector_push(&metadata->attrs, added);
    for (size_t offset = 0; offset + 8 <= ids.len; offset += 8)
        id_map_intern(&metadata->attr_indexes, number_at(ids, offset, 8), (uint32_t)metadata->attrs.len);
}

static void set_name(struct metadata *metadata, struct attr *attr, struct slice name)
{
    if (!attr || !name.len || attr->is_in_use)
        return;
    attr->name = arena_copy(&metadata->strings, name).data;
    attr->has_recorded_name = true;
    attr->is_wait_in_raw = attr->sample_type & PERF_SAMPLE_RAW && perf_event_is_wait(name);
}

static void describe_tracepoint(struct metadata *metadata, struct attr *attr,
                                const struct tracepoint *tracepoint)
{
    CLEANUP(buffer_deinit) struct buffer name = { 0 };

    attr->switch_layout = tracepoint->layout;
    buffer_printf(&name, "%.*s:%.*s", SLICE_ARGS(tracepoint->system), SLICE_ARGS(tracepoint->name));
    if (!attr->has_recorded_name)
        set_name(metadata, attr, buffer_slice(&name));
}

static void add_tracing_data(struct metadata *metadata, struct slice data)
{
    CLEANUP(id_map_deinit) struct id_map indexes = { 0 };
    tracepoint_vector tracepoints = { 0 };

    metadata->has_damaged_tracing_data |= !tracing_data_read(data, &tracepoints);
    for (uint32_t i = 0; i < tracepoints.len; i++)
        id_map_intern(&indexes, tracepoints.items[i].id, i + 1);
    vector_for_each (attr, &metadata->attrs) {
        if ((*attr)->type != PERF_TYPE_TRACEPOINT || (*attr)->is_in_use)
            continue;

        uint32_t index = id_map_get(&indexes, (*attr)->config);
        if (index && index <= tracepoints.len)
            describe_tracepoint(metadata, *attr, &tracepoints.items[index - 1]);
        else
            metadata->has_damaged_tracing_data = true;
    }
    vector_deinit(&tracepoints);
}

static uint64_t build_key(const struct metadata *metadata, struct slice path)
{
    uint64_t key = hash_slice(path);

    for (uint32_t index; (index = id_map_get(&metadata->build_indexes, key)); key++) {
        if (slice_equal(metadata->builds.items[index - 1].path, path))
            break;
    }
    return key;
}

static void add_build(struct metadata *metadata, struct slice entry)
{
    size_t id_len = record_misc(entry) & MISC_HAS_ID_LEN ? MIN_OF(number_at(entry, 32, 1), 20) : 20;

    if (entry.len <= 36)
        return;

    struct recorded_build build = { arena_copy(&metadata->strings, string_at(entry, 36)),
                                    arena_copy(&metadata->strings,
                                               slice_head(slice_skip(entry, 12), id_len)) };
    vector_push(&metadata->builds, build);

    uint32_t first = id_map_intern(&metadata->build_indexes, build_key(metadata, build.path),
                                   (uint32_t)metadata->builds.len);
    if (!slice_equal(metadata->builds.items[first - 1].id, build.id))
        metadata->builds.items[first - 1].id.len = 0;
}

static void add_event_names(struct metadata *metadata, struct bytes bytes)
{
    uint64_t count = bytes_number(&bytes, 4), attr_size = bytes_number(&bytes, 4);

    for (size_t i = 0; i < MIN_OF(count, metadata->attrs.len); i++) {
        bytes_take(&bytes, attr_size, 1);

        uint64_t id_count = bytes_number(&bytes, 4);
        set_name(metadata, metadata->attrs.items[i], bytes_string(&bytes));
        bytes_take(&bytes, id_count, 8);
    }
}

void metadata_add_feature(struct metadata *metadata, uint64_t feature, struct slice content)
{
    struct bytes bytes = { content };

    /* A machine's name that is cut off is ignored. The mask of sampled registers then identifies it. */
    if (feature == FEATURE_RELEASE ||
        (feature == FEATURE_MACHINE && number_at(content, 0, 4) + 4 <= content.len))
        *(feature == FEATURE_RELEASE ? &metadata->release : &metadata->machine) =
            arena_copy(&metadata->strings, bytes_string(&bytes)).data;
    else if (feature == FEATURE_HOST)
        metadata->host = arena_copy(&metadata->strings, bytes_string(&bytes)).data;
    else if (feature == FEATURE_EVENT_NAMES)
        add_event_names(metadata, bytes);
    else if (feature == FEATURE_TRACING_DATA)
        add_tracing_data(metadata, content);
    while (feature == FEATURE_BUILD_ID && !bytes.is_short && number_at(bytes.rest, 6, 2))
        add_build(metadata, bytes_take(&bytes, number_at(bytes.rest, 6, 2), 1));
}

bool metadata_is_in_record(struct slice record)
{
    uint32_t type = record_type(record);

    return type == RECORD_ATTR || type == RECORD_FEATURE || type == RECORD_TRACING_DATA ||
           type == RECORD_EVENT_UPDATE || type == RECORD_BUILD_ID;
}

void metadata_add_record(struct metadata *metadata, struct slice record)
{
    struct bytes body = { slice_skip(record, RECORD_HEADER_LEN) };
    uint32_t type = record_type(record);

    metadata->version += type != RECORD_BUILD_ID;
    if (type == RECORD_TRACING_DATA) {
        add_tracing_data(metadata, slice_skip(record, record_size(record)));
    } else if (type == RECORD_ATTR) {
        struct slice attr = bytes_take(&body, number_at(body.rest, 4, 4), 1);

        metadata_add_attr(metadata, attr, body.rest);
    } else if (type == RECORD_FEATURE) {
        uint64_t feature = bytes_number(&body, 8);

        metadata_add_feature(metadata, feature, body.rest);
    } else if (type == RECORD_EVENT_UPDATE && number_at(record, 8, 8) == UPDATE_NAME) {
        set_name(metadata, metadata_attr_by_id(metadata, number_at(record, 16, 8)), string_at(record, 24));
    } else if (type == RECORD_BUILD_ID) {
        add_build(metadata, record);
    }
}

struct attr *metadata_attr_by_id(const struct metadata *metadata, uint64_t id)
{
    uint32_t index = id && metadata->attrs.len > 1 ? id_map_get(&metadata->attr_indexes, id) : 1;

    return index && metadata->attrs.len ? metadata->attrs.items[index - 1] : NULL;
}

struct attr *metadata_attr_of(const struct metadata *metadata, struct slice record)
{
    return metadata_attr_by_id(
        metadata, metadata->attrs.len > 1 ? record_event_id(metadata->attrs.items[0], record) : 0);
}

struct slice metadata_build_id(const struct metadata *metadata, struct slice path)
{
    uint32_t index = id_map_get(&metadata->build_indexes, build_key(metadata, path));

    return index ? metadata->builds.items[index - 1].id : SLICE("");
}
