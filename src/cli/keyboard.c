#include "cli/keyboard.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "base/leftovers.h"

bool keyboard_is_in_use(int terminal)
{
    struct termios mode;

    return !tcgetattr(terminal, &mode) && !(mode.c_lflag & ECHO);
}

bool keyboard_has_pressed(int terminal, char key)
{
    pid_t foreground = tcgetpgrp(terminal);
    struct termios mode;
    char keys[64];

    if ((foreground > 0 && foreground != getpgrp()) || (fcntl(terminal, F_GETFL) & O_ACCMODE) != O_RDWR ||
        tcgetattr(terminal, &mode))
        return false;
    /* The shell sets its own mode after Ctrl-Z, so this is looked at each time. */
    if (mode.c_lflag & ICANON) {
        leftovers_set_terminal(terminal, &mode);
        mode.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        mode.c_cc[VMIN] = mode.c_cc[VTIME] = 0;
        if (tcsetattr(terminal, TCSANOW, &mode))
            return false;
    }
    /* Another program has set a mode in which reading would wait. */
    if (mode.c_cc[VMIN] || mode.c_cc[VTIME])
        return false;

    ssize_t len = read(terminal, keys, sizeof(keys));
    return len > 0 && memchr(keys, key, (size_t)len);
}

void keyboard_release(void)
{
    leftovers_restore_terminal();
}

bool keyboard_interrupt_pipeline(int terminal)
{
    /* A shell with job control gives each pipeline a group of its own, and stays outside it. */
    pid_t group = getpgrp(), parent = getppid();

    return tcgetpgrp(terminal) == group && getsid(parent) == getsid(0) && getpgid(parent) != group &&
           !kill(0, SIGINT);
}
