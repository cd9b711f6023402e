/* Prints the option tables as JSON, from which the man page and the completions are made. */
#include <stdio.h>

#include "cli/command.h"
#include "formats/format.h"
#include "output/json.h"

static json_t *choices_of(const struct cli_option *option)
{
    json_t *choices = json_array();

    for (const char *const *choice = option->choices; choice && *choice; choice++) {
        if (**choice)
            json_array_append_new(choices, json_string(*choice));
    }
    for (size_t i = 0; !strcmp(option->name, "input-format") && formats[i]; i++)
        json_array_append_new(choices, json_string(formats[i]->name));
    return choices;
}

static json_t *options_of(const struct command *command)
{
    json_t *options = json_array();
    const char *title = NULL;

    for (const struct option_group *group = command->groups; group->options; group++) {
        title = group->title ? group->title : title;
        for (const struct cli_option *option = group->options; option->name; option++) {
            if (option->help)
                json_array_append_new(options,
                                      json_pack("{ss ss ss ss ss so}", "group", title, "name", option->name,
                                                "letter", (char[]){ option->letter, 0 }, "value",
                                                option->value_name ? option->value_name : "", "help",
                                                option->help, "choices", choices_of(option)));
        }
    }
    return options;
}

int main(void)
{
    json_t *described = json_array(), *links = json_array();

    for (const struct command *const *command = commands; *command; command++)
        json_array_append_new(described,
                              json_pack("{ss ss ss ss so}", "name", (*command)->name, "operands",
                                        (*command)->operands, "summary", (*command)->summary, "examples",
                                        (*command)->examples, "options", options_of(*command)));
    for (const struct old_name *old = old_names; old->name; old++) {
        json_array_append_new(links, json_string(old->name));
        json_array_append_new(links, json_sprintf("%s%s", old->name, old->suffix));
    }

    json_t *all =
        json_pack("{ss so so}", "version", FOLDSTACK_VERSION, "commands", described, "old_names", links);
    return json_dumpf(all, stdout, JSON_INDENT(1)) || fflush(stdout);
}
