/* Temporary files that must not outlive the program, however it ends. Any thread may call. */
#pragma once

/* Puts a folder that holds only files on the list; NULL takes it off. `path` must stay valid until then. */
void leftovers_set_folder(const char *path);

/* mkostemp(), with the file on the list. `template` must stay valid until leftovers_forget(). */
int leftovers_create(char *template);
void leftovers_forget(const char *path);

/* Safe in a signal handler. */
void leftovers_remove(void);
