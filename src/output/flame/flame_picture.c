#include "output/flame/flame_picture.h"

#include "output/flame/flame_palette.h"

struct frame_look flame_picture_look(const struct flame_picture *picture, const struct flame_frame *frame)
{
    const struct flame *flame = picture->flame;
    struct frame_look look = { .colour = FLAME_COLOUR_NEUTRAL };

    look.kind = frame_code_kind(flame->names, frame->name, &look.name);
    if (!frame->depth)
        look.name = SLICE("all");
    if (picture->style->findings)
        look.colour =
            flame_colour_of_finding(frame->depth ? picture->style->findings[frame->name] : FINDING_NONE);
    else if (frame->has_moved)
        look.colour = flame_colour_of_move(frame->width, flame->frames.items[0].width / 2);
    else if (flame->before_scale > 0)
        look.colour = flame_colour_of_change((double)frame->before * flame->before_scale,
                                             (double)frame->weight, flame->frames.items[0].width / 2);
    else if (frame->depth)
        look.colour =
            flame_colour(picture->style->palette, look.name, look.kind, picture->style->colours_by_prefix);
    return look;
}
