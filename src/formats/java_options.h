/* The options of the formats that have Java's threads. Zero is the default. */
#pragma once

#include "base/option.h"

struct java_options {
    unsigned states; /* a bit per enum java_state; 0 for the runnable ones, with no frame for the state */
    bool no_thread_name, keep_thread_numbers, shorten_packages;
};

extern const struct cli_option java_option_table[];
