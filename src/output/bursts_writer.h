/* The forms in which bursts are shown. */
#pragma once

#include "analysis/bursts/bursts.h"
#include "output/writer.h"

struct bursts_result {
    const struct profile *profile;
    const burst_report_vector *reports;
    const char *const *paths; /* by input */
};

extern const struct writer bursts_table_writer, bursts_csv_writer, bursts_json_writer;

/* The value of --time that selects it. */
void bursts_append_time(struct buffer *out, const struct burst *burst);
/* Its thread, as in `app (4242) +2` for a burst of three. */
void bursts_append_thread(struct buffer *out, const struct name_table *names, const struct burst *burst);
