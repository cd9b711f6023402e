/* Cleans up when the program ends other than by returning from main(). */
#pragma once

/* Makes signals, and libraries that call exit(), remove temporary files first. A crash that follows a failed
 * allocation ends as running out of memory does. */
void signals_catch(void);
