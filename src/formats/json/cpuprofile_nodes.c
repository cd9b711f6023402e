#include "formats/json/cpuprofile_nodes.h"

#include <inttypes.h>

#include "base/threshold.h"
#include "formats/json/script_frame.h"

/* V8 numbers its nodes from 1, so most ids can index an array. */
#define SMALL_ID_END THRESHOLD(1 << 21, 20)
#define FRAME_CACHE_BUDGET THRESHOLD(8 * MIB, 12 * KIB)
/* A callFrame whose text is longer is parsed each time. */
#define CACHED_TEXT_MAX 1024
#define DEPTH_BEING_MEASURED UINT32_MAX

void cpuprofile_nodes_init(struct cpuprofile_nodes *nodes, struct collector *collector,
                           struct json_stream *stream)
{
    *nodes = (struct cpuprofile_nodes){ collector, stream };
    frame_cache_init(&nodes->frames, FRAME_CACHE_BUDGET);
}

void cpuprofile_nodes_deinit(struct cpuprofile_nodes *nodes)
{
    document_tree_deinit(&nodes->tree);
    vector_deinit(&nodes->details);
    vector_deinit(&nodes->small_ids);
    id_map_deinit(&nodes->large_ids);
    frame_cache_deinit(&nodes->frames);
    vector_deinit(&nodes->children);
    buffer_deinit(&nodes->name);
    buffer_deinit(&nodes->url);
}

uint32_t cpuprofile_nodes_intern(struct cpuprofile_nodes *nodes, int64_t id)
{
    uint32_t next = (uint32_t)nodes->details.len;
    uint32_t known = id_map_get(&nodes->large_ids, (uint64_t)id);

    if (known)
        return known - 1;
    /* The array grows with the number of nodes, and not with what one id says. */
    if ((uint64_t)id < (uint64_t)next * 8 + SMALL_ID_END) {
        while (nodes->small_ids.len <= (uint64_t)id)
            vector_push(&nodes->small_ids, 0);
        nodes->small_ids.items[id] = next + 1;
    } else {
        id_map_intern(&nodes->large_ids, (uint64_t)id, next + 1);
    }
    vector_push(&nodes->tree.nodes, (struct document_node){ NODE_NONE, NODE_NONE });
    vector_push(&nodes->details, (struct node_details){ id });
    return next;
}

/* `line` counts from 0, and is negative if it is not known. */
static uint32_t name_frame(struct cpuprofile_nodes *nodes, int64_t line)
{
    struct slice url = buffer_slice(&nodes->url);
    struct buffer *name = &nodes->name;
    uint64_t shown_line = line < 0 ? 0 : (uint64_t)line + 1;

    if (slice_is(buffer_slice(name), "(root)") && !url.len)
        return NODE_NONE;
    while (slice_cut_suffix(&url, "/"))
        continue;
    nodes->url.len = url.len;
    if (!name->len && url.len)
        buffer_printf(name, "(anonymous) %.*s:%" PRIu64, SLICE_ARGS(slice_base_name(url)), shown_line);
    else if (!name->len)
        buffer_append_string(name, "(anonymous)");
    return script_frame(nodes->collector, buffer_slice(name), &nodes->url, shown_line);
}

static uint32_t parse_frame(struct cpuprofile_nodes *nodes)
{
    enum {
        FUNCTION,
        URL,
        LINE
    };
    static const struct slice keys[] = {
        JSON_KEY("functionName"), JSON_KEY("url"), JSON_KEY("lineNumber"), { 0 }
    };
    struct json_stream *stream = nodes->stream;
    int64_t line = -1;
    unsigned seen = 0;

    nodes->name.len = nodes->url.len = 0;
    json_stream_enter(stream, '{');
    for (int field; (field = json_stream_field(stream, keys, &seen)) != JSON_NO_FIELD;) {
        if (field == LINE)
            json_stream_integer(stream, &line);
        else
            json_stream_copy_string(stream, field == URL ? &nodes->url : &nodes->name);
    }
    if (!(seen & 1U << FUNCTION))
        json_stream_fail(stream, JSON_DAMAGED, "callFrame has no functionName");
    return name_frame(nodes, line);
}

/* Most of a file is callFrames, and most of those have come before. The text up to the next brace is kept
 * once it has proved to be a whole object, with the frame and its number of line ends. */
static uint32_t read_frame(struct cpuprofile_nodes *nodes)
{
    struct json_stream *stream = nodes->stream;
    struct slice ahead = slice_head(slice_between(stream->at, stream->end), CACHED_TEXT_MAX);
    const char *brace = slice_find_byte(ahead, '}');

    if (!brace)
        return parse_frame(nodes);

    struct frame_key key = frame_key_make(slice_between(ahead.data, brace + 1), 0);
    const struct frame_list *known = frame_cache_find(&nodes->frames, key);
    if (known) {
        stream->at = brace + 1;
        stream->line += known->ids[1];
        return known->ids[0];
    }

    uint64_t line = stream->line, end = json_stream_offset(stream) + key.text.len;
    uint32_t frame = parse_frame(nodes);
    if (!stream->fault && json_stream_offset(stream) == end)
        frame_cache_add(&nodes->frames, key, (uint32_t[]){ frame, (uint32_t)(stream->line - line) }, 2);
    return frame;
}

static uint32_t read_id(struct cpuprofile_nodes *nodes)
{
    int64_t id;

    json_stream_integer(nodes->stream, &id);
    return cpuprofile_nodes_find(nodes, id);
}

static void link_nodes(struct cpuprofile_nodes *nodes, uint32_t parent, uint32_t child)
{
    uint32_t *known = &nodes->tree.nodes.items[child].parent;

    if (*known != NODE_NONE && *known != parent)
        json_stream_fail(nodes->stream, JSON_REFUSED, "node %" PRId64 " has a second caller",
                         nodes->details.items[child].id);
    *known = parent;
}

static void read_node(struct cpuprofile_nodes *nodes)
{
    enum {
        ID,
        CALL_FRAME,
        CHILDREN,
        PARENT
    };
    static const struct slice keys[] = {
        JSON_KEY("id"), JSON_KEY("callFrame"), JSON_KEY("children"), JSON_KEY("parent"), { 0 }
    };
    struct json_stream *stream = nodes->stream;
    uint32_t node = NODE_NONE, parent = NODE_NONE, frame = NODE_NONE;
    unsigned seen = 0;

    nodes->children.len = 0;
    json_stream_enter(stream, '{');
    for (int field; (field = json_stream_field(stream, keys, &seen)) != JSON_NO_FIELD;) {
        if (field == ID) {
            node = read_id(nodes);
        } else if (field == CALL_FRAME) {
            frame = read_frame(nodes);
        } else if (field == PARENT) {
            parent = read_id(nodes);
        } else {
            for (json_stream_enter(stream, '['); json_stream_next(stream);)
                vector_push(&nodes->children, read_id(nodes));
        }
    }
    if (node == NODE_NONE || !(seen & 1U << CALL_FRAME))
        json_stream_fail(stream, JSON_DAMAGED, "node has no %s", node == NODE_NONE ? "id" : "callFrame");
    else if (nodes->details.items[node].is_described)
        json_stream_fail(stream, JSON_REFUSED, "second node has the id %" PRId64,
                         nodes->details.items[node].id);
    if (node == NODE_NONE || stream->fault)
        return;
    nodes->details.items[node].is_described = true;
    nodes->tree.nodes.items[node].frame = frame;
    if (parent != NODE_NONE)
        link_nodes(nodes, parent, node);
    vector_for_each (child, &nodes->children)
        link_nodes(nodes, node, *child);
}

void cpuprofile_nodes_read(struct cpuprofile_nodes *nodes)
{
    for (json_stream_enter(nodes->stream, '['); json_stream_next(nodes->stream);)
        read_node(nodes);
}

static bool refuse_node(struct cpuprofile_nodes *nodes, uint32_t node, const char *problem)
{
    return json_stream_fail(nodes->stream, JSON_REFUSED, "node %" PRId64 " %s", nodes->details.items[node].id,
                            problem);
}

/* Sets the depths of a node and its callers, which are 1 more than their stacks have frames. */
static bool measure(struct cpuprofile_nodes *nodes, uint32_t node)
{
    const struct document_node *calls = nodes->tree.nodes.items;
    struct node_details *details = nodes->details.items;
    id_vector *path = &nodes->children;

    for (path->len = 0; node != NODE_NONE && !details[node].depth; node = calls[node].parent) {
        if (!details[node].is_described)
            return refuse_node(nodes, node, "is used, but is not among the nodes");
        details[node].depth = DEPTH_BEING_MEASURED;
        vector_push(path, node);
    }

    uint32_t depth = node == NODE_NONE ? 1 : details[node].depth;
    if (depth == DEPTH_BEING_MEASURED)
        return refuse_node(nodes, node, "is its own caller: the nodes form a cycle");
    while (path->len) {
        node = path->items[--path->len];
        depth += calls[node].frame != NODE_NONE;
        details[node].depth = depth;
        if (depth > DEPTH_LIMIT + 1)
            return refuse_node(nodes, node, "is too deep: its " DEPTH_LIMIT_MESSAGE);
    }
    return true;
}

bool cpuprofile_nodes_check(struct cpuprofile_nodes *nodes)
{
    bool has_root = false;

    for (uint32_t node = 0; node < nodes->details.len; node++) {
        const struct node_details *details = &nodes->details.items[node];

        /* A child that is only named changes no stack. */
        if (!details->is_described && !details->samples)
            continue;
        if (!measure(nodes, node))
            return false;
        if (nodes->tree.nodes.items[node].parent != NODE_NONE)
            continue;
        if (has_root)
            return refuse_node(nodes, node, "is a second root: no node lists it as a child");
        has_root = true;
    }
    return true;
}
