#include "base/leftovers.h"
#include "cli/command.h"

int main(int argc, char **argv)
{
    leftovers_catch_signals();
    return (int)command_main(argc, argv);
}
