/* Single keys from the terminal that shows a live report. Standard input is busy with the samples. */
#pragma once

#include <stdbool.h>

/* Whether the terminal has its echo off, as while sudo or ssh asks for a password. */
bool keyboard_is_in_use(int terminal);

/* Whether `key` was pressed since the last call. From the first call on, keys are not echoed and need no
 * Enter. It never waits, and does nothing while the program is in the background. */
bool keyboard_has_pressed(int terminal, char key);

/* Gives the terminal its mode back. */
void keyboard_release(void);

/* Does what Ctrl-C would, if that reaches only this pipeline and not the script that started it. */
bool keyboard_interrupt_pipeline(int terminal);
