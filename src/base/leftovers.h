/* Temporary files that must not outlive the program, however it ends. Any thread may call. */
#pragma once

/* Makes the signals that end the program remove the files first. */
void leftovers_catch_signals(void);

/* mkostemp(), with the file on the list. `template` must stay valid until leftovers_forget(). */
int leftovers_create(char *template);
void leftovers_forget(const char *path);

/* Safe in a signal handler. */
void leftovers_remove(void);
