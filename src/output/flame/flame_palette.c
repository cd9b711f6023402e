#include "output/flame/flame_palette.h"

#include <math.h>

#include "base/hash.h"
#include "base/macros.h"

enum family {
    WARM,
    RED,
    ORANGE,
    YELLOW,
    GREEN,
    AQUA,
    BLUE,
    PURPLE,
    SEA,
    SLATE
};

/* In degrees, and from 0 to 1. */
static const struct {
    double first_hue, last_hue, saturation, lightness;
} families[] = {
    [WARM] = { 8, 48, 0.90, 0.69 },    [RED] = { -6, 8, 0.85, 0.73 },
    [ORANGE] = { 24, 36, 0.92, 0.64 }, [YELLOW] = { 48, 58, 0.75, 0.62 },
    [GREEN] = { 88, 135, 0.52, 0.66 }, [AQUA] = { 168, 186, 0.55, 0.68 },
    [BLUE] = { 206, 228, 0.80, 0.76 }, [PURPLE] = { 262, 284, 0.62, 0.78 },
    [SEA] = { 130, 165, 0.55, 0.64 },  [SLATE] = { 232, 252, 0.50, 0.76 },
};

static enum family family_in_java(struct slice name, enum frame_kind kind)
{
    static const char *const packages[] = { "java", "javax", "jdk", "sun", "com", "org", "net", "io" };
    struct slice rest = name;

    slice_cut_prefix(&rest, "L");

    struct slice first = slice_take_while(&rest, is_word_byte);
    bool is_java = kind == FRAME_JIT || slice_find(name, ":::");
    for (size_t i = 0; i < ARRAY_LEN(packages); i++)
        is_java |= slice_is(first, packages[i]) && is_one_of(slice_first(rest), "/.");
    return is_java ? GREEN : slice_find(name, "::") ? YELLOW : RED;
}

static enum family family_in_javascript(struct slice name, enum frame_kind kind)
{
    const char *slash = slice_find_byte(name, '/');

    if (kind == FRAME_JIT)
        return slash ? GREEN : AQUA;
    if (slice_find(name, "::"))
        return YELLOW;
    if (slice_is(name, " ") || (slash && slice_find(slice_between(slash, slice_end(name)), ".js")))
        return GREEN;
    return slice_find_byte(name, ':') ? AQUA : RED;
}

static enum family family_in_perl(struct slice name, enum frame_kind kind)
{
    if (slice_find(name, "::"))
        return YELLOW;
    return slice_find(name, "Perl") || slice_find(name, ".pl") ? GREEN : RED;
}

const char *const flame_palette_names[] = { "hot",    "java",   "js",     "perl",  "chain", "mem",
                                            "io",     "wakeup", "red",    "green", "blue",  "aqua",
                                            "yellow", "purple", "orange", NULL };

/* In the order of their names. */
static const struct palette {
    enum family by_kind[FRAME_CODE_KIND_COUNT]; /* WARM stands for the family of a plain frame */
    enum family (*by_name)(struct slice name, enum frame_kind kind); /* of plain and JIT frames */
} palettes[] = {
    { { WARM, BLUE, GREEN, AQUA, PURPLE } },
    { { RED, ORANGE, GREEN, AQUA }, family_in_java },
    { { RED, ORANGE, GREEN, AQUA }, family_in_javascript },
    { { RED, ORANGE }, family_in_perl },
    { { BLUE, [FRAME_WAKER] = AQUA } },
    { { SEA } },
    { { SLATE } },
    { { AQUA } },
    { { RED } },
    { { GREEN } },
    { { BLUE } },
    { { AQUA } },
    { { YELLOW } },
    { { PURPLE } },
    { { ORANGE } },
};

_Static_assert(ARRAY_LEN(palettes) + 1 == ARRAY_LEN(flame_palette_names), "each palette has a name");

static uint32_t from_hsl(double hue, double saturation, double lightness)
{
    static const double channel_hues[] = { 0, 120, 240 };
    double reach = saturation * fmin(lightness, 1 - lightness);
    uint32_t colour = 0;

    for (size_t i = 0; i < ARRAY_LEN(channel_hues); i++) {
        /* A channel is full within 60 degrees of its own hue, and empty beyond 120. */
        double nearness = 3 - fabs(remainder(hue - channel_hues[i], 360)) / 30;

        colour = colour << 8 | (uint32_t)lround(255 * (lightness + reach * fmax(-1, fmin(nearness, 1))));
    }
    return colour;
}

/* `tone` and `shade` are from 0 to 1. */
static uint32_t member_of(enum family family, double tone, double shade)
{
    return from_hsl(families[family].first_hue +
                        tone * (families[family].last_hue - families[family].first_hue),
                    families[family].saturation, families[family].lightness + (shade - 0.5) * 0.1);
}

static enum family family_of_kind(const struct palette *palette, enum frame_kind kind)
{
    return palette->by_kind[kind] == WARM ? palette->by_kind[FRAME_PLAIN] : palette->by_kind[kind];
}

uint32_t flame_colour(unsigned palette, struct slice name, enum frame_kind kind, bool is_by_prefix)
{
    const struct palette *rules = &palettes[palette];
    bool is_by_name = rules->by_name && (kind == FRAME_PLAIN || kind == FRAME_JIT);
    double tone = (double)(hash_slice(is_by_prefix ? slice_head(name, 3) : name) & 0xff) / 0xff;
    double shade = (double)(hash_slice(name) >> 56) / 0xff;

    /* These frames only separate the parts of a joined stack. */
    if (slice_is(name, "-") || slice_is(name, "--"))
        return FLAME_COLOUR_NEUTRAL;
    return member_of(is_by_name ? rules->by_name(name, kind) : family_of_kind(rules, kind), tone,
                     is_by_prefix ? 0.25 + shade / 2 : shade);
}

uint32_t flame_colour_of_kind(unsigned palette, enum frame_kind kind)
{
    return member_of(family_of_kind(&palettes[palette], kind), 0.5, 0.5);
}

/* A change of under 1% of the total is mostly chance, so it stays pale. */
static double strength_of(double change, double total)
{
    return fmin(sqrt(100 * change / total), 1);
}

uint32_t flame_colour_of_move(double width, double total)
{
    double strength = strength_of(width, total);

    return from_hsl(48, 0.72 * sqrt(strength), 0.91 - 0.18 * strength);
}

uint32_t flame_colour_of_change(double before, double after, double total)
{
    double change = fabs(after - before);

    if (after == 0)
        return FLAME_COLOUR_VANISHED;

    /* Doubling is the full colour. */
    double strength = fmin(2 * change / fmax(before, after), 1) * strength_of(change, total);
    return from_hsl(after > before ? 4 : 205, 0.9 * sqrt(strength), 0.91 - 0.25 * strength);
}

uint32_t flame_colour_of_finding(enum flame_finding finding)
{
    static const uint32_t colours[] = {
        [FINDING_NONE] = FLAME_COLOUR_NEUTRAL, [FINDING_ROSE] = 0xf6655a,
        [FINDING_CALLEES_ROSE] = 0xf7c0ba,     [FINDING_FELL] = 0x5ab5f6,
        [FINDING_CALLEES_FELL] = 0xbaddf7,     [FINDING_MOVED] = 0xecd98a,
    };

    return colours[finding];
}
