/* Prints the pieces of a text on several threads, and writes them in order. */
#pragma once

#include "output/output_file.h"

/* Each thread has a printer. */
struct text_task {
    unsigned threads;
    void *(*printer_create)(void *context);
    void (*printer_destroy)(void *printer);
    /* Takes the next piece, while no other printer does. False if there is none. */
    bool (*take_piece)(void *printer);
    /* Appends a line of the piece. False if there is none. */
    bool (*print_line)(void *printer, struct buffer *out);
    void *context;
};

/* The size that a piece should have. A much larger one holds the others up, but takes no more memory. */
size_t text_pool_piece_size(unsigned threads);

void text_pool_write(struct output_file *file, const struct text_task *task);
