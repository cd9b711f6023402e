#include "symbols/symbol_tidy.h"

#include "support/testing.h"

static struct symbol_case {
    const char *name, *symbol, *want; /* frames are parted by | */
} symbol_cases[] = {
    { "an offset goes", "vfs_read+0x9d", "vfs_read" },
    { "a plus in an operator stays", "Vec::operator++0x1c", "Vec::operator+" },
    { "arguments and qualifiers go", "a::b(int, char (*)[3]) const", "a::b" },
    { "an unclosed list goes", "a::b(int, std::vec", "a::b" },
    { "a scope after the list stays", "serve(int)::{lambda()#1}::operator()() const",
      "serve::{lambda()#1}::operator()" },
    { "qualifiers before a scope go", "A::f() const &&::B::g(int)", "A::f::B::g" },
    { "a function type in a template stays", "f<void (int)>::g(int)", "f<void (int)>::g" },
    { "an anonymous namespace stays", "(anonymous namespace)::f(int)", "(anonymous namespace)::f" },
    { "a .NET return type stays", "void modreq([R]Init) modopt(C) [A] A.B::set_X(int32)[Tier1]",
      "void modreq([R]Init) modopt(C) [A] A.B::set_X" },
    { "a method named like a modifier has arguments", "A::modreq(int)", "A::modreq" },
    { "a Go receiver stays", "net/http.(*conn).serve", "net/http.(*conn).serve" },
    { "a shift opens nothing", "operator<<(ostream&, T)", "operator<<" },
    { "a shift template is balanced", "operator<< <char>(ostream&)", "operator<< <char>" },
    { "a comparison closes nothing", "f<&A::operator> , void (int)>(int)", "f<&A::operator> , void (int)>" },
    { "a spaceship opens nothing", "A::operator<=>(A const&)", "A::operator<=>" },
    { "a division has arguments", "A::operator/(int)", "A::operator/" },
    { "a word that ends in operator is none", "my_operator()", "my_operator" },
    { "an arrow operator is no chain", "A::operator->*(int)", "A::operator->*" },
    { "a Rust return type is no chain", "<fn() -> u8 as T>::call", "<fn() -> u8 as T>::call" },
    { "an arrow in brackets is no chain", "f<decltype(a->b)>(int)", "f<decltype(a->b)>" },
    { "a chain splits", "A::f(I)->B::g(J)->C::h", "A::f|B::g|C::h" },
    { "a Java array does not hide the chain", "A::f([B)V->B::<init>", "A::f|B::<init>" },
    { "an arrow at the end is part of the name", "a->", "a->" },
};

static void check_symbol(void **state)
{
    const struct symbol_case *row = *state;
    CLEANUP(buffer_deinit) struct buffer got = { 0 };

    for (struct slice chain = symbol_without_offset(slice_from_string(row->symbol)); chain.len;) {
        symbol_append_without_arguments(&got, symbol_take_caller(&chain));
        buffer_append_string(&got, chain.len ? "|" : "");
    }
    assert_string_equal(buffer_string(&got), row->want);
}

int main(void)
{
    return run_table(symbol_cases, check_symbol);
}
