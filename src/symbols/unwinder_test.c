/* Holds the short rules to libdw. Further binaries may be named as arguments. */
#include "symbols/unwinder.h"

#include <dlfcn.h>

#include "support/random.h"
#include "support/testing.h"

#define PLACES_TRIED 40000
#define STACK_START 0x10000
#define STACK_WORDS 4096

struct trial {
    struct unwinder unwinder;
    struct random random;
    uint64_t stack[STACK_WORDS];
};

static uint64_t place_in_stack(struct random *random)
{
    return STACK_START + 8 * random_below(random, STACK_WORDS);
}

/* Returns whether the rule was a short one. */
static bool compare_at(struct trial *trial, const struct unwind_machine *machine, struct unwind_site site)
{
    struct unwind_state quick = { machine, .pc = 1, .stack_start = STACK_START,
                                  .stack = { (const char *)trial->stack, sizeof(trial->stack) } };

    for (size_t i = 0; i < UNWIND_REGISTERS; i++)
        quick.registers[i] = place_in_stack(&trial->random);

    struct unwind_state full = quick;
    full.takes_full_rules = true;

    enum unwind_result result = unwinder_step(&trial->unwinder, &full, site);
    assert_int_equal(unwinder_step(&trial->unwinder, &quick, site), result);
    if (result == UNWOUND_TO_CALLER) {
        assert_int_equal(quick.pc, full.pc);
        assert_int_equal(quick.is_exact, full.is_exact);
        assert_int_equal(quick.registers[machine->stack_pointer], full.registers[machine->stack_pointer]);
        assert_int_equal(quick.registers[machine->frame_pointer], full.registers[machine->frame_pointer]);
    }
    return quick.has_taken_short_rule;
}

static void compare_in(const char *path)
{
    static const struct debug_paths paths = { .symfs = "/" };
    struct trial *trial = memory_new(struct trial);
    struct image image;
    size_t short_rules = 0;
    GElf_Ehdr header;

    for (size_t i = 0; i < STACK_WORDS; i++)
        trial->stack[i] = place_in_stack(&trial->random);
    image_init(&image, IMAGE_FILE, path, &paths);
    image_load(&image);
    assert_true(image.code.len && gelf_getehdr(image.binary->elf, &header));
    for (size_t i = 0; i < PLACES_TRIED; i++) {
        const GElf_Phdr *code = &image.code.items[i % image.code.len];
        uint64_t place = code->p_offset + random_below(&trial->random, code->p_filesz);

        short_rules += compare_at(trial, header.e_machine == EM_AARCH64 ? &unwind_aarch64 : &unwind_x86_64,
                                  (struct unwind_site){ &image, place, UINT64_C(1) << 32 | place });
    }
    assert_in_range(short_rules, PLACES_TRIED / 10, PLACES_TRIED);
    image_deinit(&image);
    unwinder_deinit(&trial->unwinder);
    free(trial);
}

static void short_rules_lead_where_libdw_s_do(void **state)
{
    Dl_info library;

    assert_true(dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &library));
    compare_in(library.dli_fname);
    compare_in("/proc/self/exe");
    for (char **path = *state; *path; path++)
        compare_in(*path);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test_prestate(short_rules_lead_where_libdw_s_do,
                                                                  arguments + 1) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
