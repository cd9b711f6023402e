#include "support/testing.h"
#include "symbols/demangle.h"

enum way {
    BARE,
    WITH_ARGUMENTS,
    REPAIRED
};

static struct demangle_case {
    const char *name;
    enum way way;
    const char *symbol, *want;
} cases[] = {
    { "a C name stays", BARE, "vfs_read", "vfs_read" },
    { "a C++ name loses its arguments", BARE, "_ZNK3geo5Shape4areaEi", "geo::Shape::area" },
    { "arguments come on request", WITH_ARGUMENTS, "_ZNK3geo5Shape4areaEi", "geo::Shape::area(int) const" },
    { "what follows a name stays", BARE, "_Znwm@plt", "operator new@plt" },
    { "a source line stays", BARE, "_ZN2ns3putEi:a.cc:7", "ns::put:a.cc:7" },
    { "a name that is cut stays mangled", BARE, "_ZN3geo5Sh", "_ZN3geo5Sh" },
    { "Rust's newer scheme", BARE, "_RNvCs1234_4shop8checkout", "shop::checkout" },
    { "Rust's older scheme loses its hash", BARE, "_ZN4core3fmt5write17h0123456789abcdefE",
      "core::fmt::write" },
    { "Rust's escapes are undone", REPAIRED, "_$LT$a..B$u20$as$u20$c..D$GT$::f", "<a::B as c::D>::f" },
    { "a hash shows that a name is Rust's", REPAIRED, "a..b::h0123456789abcdef", "a::b::h0123456789abcdef" },
    { "a shorter hash does not", REPAIRED, "a..b::h0123", "a..b::h0123" },
    { "a Java class keeps its dollars", REPAIRED, "A$C$1.run", "A$C$1.run" },
    { "an escape gives no control character", REPAIRED, "$LT$a$u1b$", "<a$u1b$" },
};

static void check_demangle_case(void **state)
{
    const struct demangle_case *row = *state;
    CLEANUP(buffer_deinit) struct buffer got = { 0 };

    if (row->way == REPAIRED)
        demangle_append_repaired(&got, slice_from_string(row->symbol));
    else
        demangle_append(&got, slice_from_string(row->symbol), row->way == WITH_ARGUMENTS);
    assert_slice_equal(buffer_slice(&got), row->want);
}

int main(void)
{
    return run_table(cases, check_demangle_case);
}
