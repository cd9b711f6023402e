#include "symbols/text_file.h"

#include "symbols/shortage.h"

bool text_file_open(struct text_file *file, const char *path)
{
    uint64_t size;

    file->path = path;
    shortage_watch();

    struct error *error = input_size(path, &size) ? input_open_raw(&file->input, path) : NULL;
    shortage_check(path);
    error_destroy(error);
    return file->input.text && !error;
}

void text_file_close(struct text_file *file)
{
    input_close(&file->input);
    buffer_deinit(&file->line);
}

bool text_file_next(struct text_file *file)
{
    bool has_line = source_read_line(file->input.text, &file->line);

    if (text_file_has_failed(file))
        shortage_check(file->path);
    return has_line;
}
