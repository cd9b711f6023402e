/* Profiles that foldstack knows by sight and does not read. Some would pass for a format that it does. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

/* For the head of such an input, an error with its name and the step that helps; else NULL. */
struct error *unread_format_refusal(struct slice head);
