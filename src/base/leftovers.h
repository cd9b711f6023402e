/* Temporary files and a terminal's mode, which must not outlive the program, however it ends. Any thread may
 * call. */
#pragma once

#include <termios.h>

/* Marks a folder without subfolders for removal; NULL unmarks it. `path` must stay valid until then. */
void leftovers_set_folder(const char *path);

/* mkostemp(), and marks the file for removal. `template` must stay valid until leftovers_forget(). */
int leftovers_create(char *template);
void leftovers_forget(const char *path);

/* Marks a terminal to get this mode back. The first call counts, until the mode is restored. */
void leftovers_set_terminal(int fd, const struct termios *mode);
void leftovers_restore_terminal(void);

/* Removes and restores all that is marked. Safe in a signal handler. */
void leftovers_remove(void);
