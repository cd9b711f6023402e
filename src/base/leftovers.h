/* Temporary files that must not outlive the program, however it ends. Any thread may call. */
#pragma once

/* Marks a folder without subfolders for removal; NULL unmarks it. `path` must stay valid until then. */
void leftovers_set_folder(const char *path);

/* mkostemp(), and marks the file for removal. `template` must stay valid until leftovers_forget(). */
int leftovers_create(char *template);
void leftovers_forget(const char *path);

/* Removes all that is marked. Safe in a signal handler. */
void leftovers_remove(void);
