#include "analysis/source_extent.h"

#include "base/vector.h"
#include "support/testing.h"

static struct extent_case {
    const char *name, *function, *text;
    size_t first, end;
} cases[] = {
    { "C, after its prototype", "put.part.0",
      "int put(int);\nint put(int a)\n{\n#if A\nout:\n  a;\n}\nint b;", 1, 7 },
    { "a longer name is another", "put", "void put_all()\n{\n}\n", 3, 3 },
    { "a comment is no definition", "put", "// put() puts\nvoid put() { a; }\n\nvoid get() {\n}", 1, 2 },
    { "a C++ method", "ns::Map<a::b>::put(c::d) const", "class Map {\n  void put(d) {\n    a;\n  }\n};", 1,
      4 },
    { "Rust", "app::put::h0123456789abcdef", "fn put<T>(\n  a: T,\n) -> T\nwhere\n  T: A,\n{\n  a\n}\n", 0,
      8 },
    { "Go", "main.(*Map).put", "func (m *Map) put() {\n\ta\n}\n", 0, 3 },
    { "Python", "put", "def put():\n    a\n\n    b\n\n\ndef get():\n    c", 0, 4 },
    { "JavaScript", "JS:*put /srv/app.js:1:13", "function put() {\n  a;\n}\nput();", 0, 3 },
    { "no name at all", "[unknown]", "unknown() {\n}", 2, 2 },
};

static void check_extent(void **state)
{
    const struct extent_case *row = *state;
    VECTOR(struct slice) lines = { 0 };

    for (struct slice rest = slice_from_string(row->text); rest.len;)
        vector_push(&lines, slice_take_until(&rest, '\n'));

    struct source_extent got =
        source_extent_find(lines.items, lines.len, 0, slice_from_string(row->function));
    assert_int_equal(got.first, row->first);
    assert_int_equal(got.end, row->end);
    vector_deinit(&lines);
}

int main(void)
{
    return run_table(cases, check_extent);
}
