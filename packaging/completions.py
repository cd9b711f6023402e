"""Completion scripts, from the option tables."""
import re
import shlex
from collections import defaultdict

from description import Command, Option

BASH = """# Completion of foldstack for bash.
_foldstack() {{
    local word=$2 before=$3 command={default} words='' taken=''

    # The = of --option=value is a word of its own.
    [[ $before != = ]] || before=${{COMP_WORDS[COMP_CWORD - 2]}}
    [[ $COMP_CWORD -eq 1 || ' {names} ' != *" ${{COMP_WORDS[1]}} "* ]] || command=${{COMP_WORDS[1]}}
    COMPREPLY=()
    case "$command $before" in
{values}
    *)
        case "$command $word" in
{options}
        *)
            [[ $COMP_CWORD -eq 1 ]] || return 0
            compopt -o filenames
            mapfile -t COMPREPLY < <(compgen -f -W '{names}' -- "$word")
            return 0
            ;;
        esac
        ;;
    esac
    compopt +o default
    mapfile -t COMPREPLY < <(compgen -P "$taken" -W "$words" -- "${{word#"$taken"}}")
}}
complete -o default -F _foldstack foldstack
"""
ZSH = """#compdef foldstack
local command={default}
local -a commands=({described}) operands=('*:input:_files')

if (( CURRENT > 2 )) && [[ $words[2] == ({names}) ]]; then
    command=$words[2]
    shift words
    (( CURRENT-- ))
elif (( CURRENT == 2 )); then
    operands=('*: :{{_describe command commands; _files}}')
fi
case $command in
{cases}
esac
"""
FISH = """# Completion of foldstack for fish.
function __foldstack_is
    set -l words (commandline -opc)
    contains -- "$words[2]" {names}; or set words[2] {default}
    test $words[2] = $argv[1]
end
"""


def bash_action(option: Option) -> str:
    if option.value in ("FILE", "DIR"):
        return "return 0" if option.value == "FILE" else "compopt -o dirnames"
    taken = '; taken=${word%"${word##*,}"}' if option.takes_list else ""
    return f"words='{' '.join(option.choices)}'{taken}"


def for_bash(commands: list[Command]) -> str:
    patterns: dict[str, list[str]] = defaultdict(list)
    names = {command.name: " ".join(f"--{option.name}" for option in command.options) for command in commands}
    for command in commands:
        for option in command.options:
            if option.value:
                patterns[bash_action(option)] += [f"'{command.name} {spelling}'" for spelling in option.spellings]
    return BASH.format(
        default=commands[0].name, names=" ".join(command.name for command in commands),
        values="\n".join(f"    {' | '.join(listed)}) {action} ;;" for action, listed in patterns.items()),
        options="\n".join(f"        '{command} -'*) words='{words}' ;;" for command, words in names.items()))


def zsh_specs(option: Option) -> list[str]:
    choices = " ".join(option.choices)
    listed = f"_sequence compadd - {choices}" if option.takes_list else f"({choices})"
    action = listed if choices else {"FILE": "_files", "DIR": "_files -/"}.get(option.value, " ")
    rest = "[{}]".format(re.sub(r"[][:\\]", r"\\\g<0>", option.help))
    if option.value:
        return [f"*{it}{'=' if len(it) > 2 else '+'}{rest}:{option.value}:{action}" for it in option.spellings]
    return [f"{it}{rest}" for it in option.spellings]


def for_zsh(commands: list[Command]) -> str:
    def case(command: Command) -> str:
        specs = "".join(f"        {shlex.quote(spec)} \\\n" for option in command.options for spec in zsh_specs(option))
        return f"{command.name})\n    _arguments -s -S \\\n{specs}        $operands\n    ;;"

    return ZSH.format(default=commands[0].name, names="|".join(command.name for command in commands),
                      described=shlex.join(f"{command.name}:{command.summary}" for command in commands),
                      cases="\n".join(map(case, commands)))


def fish_words(option: Option) -> list[str]:
    words = ["-l", option.name, *(["-s", option.letter] if option.letter else []), "-d", option.help]
    choices = " ".join(option.choices)
    if option.value == "FILE":
        return [*words, "-r", "-F"]
    if option.value == "DIR":
        return [*words, "-x", "-a", "(__fish_complete_directories)"]
    if choices:
        return [*words, "-x", "-a", f"(__fish_append , {choices})" if option.takes_list else choices]
    return [*words, "-x"] if option.value else words


def for_fish(commands: list[Command]) -> str:
    lines = [["-n", "test (count (commandline -opc)) = 1", "-a", command.name, "-d", command.summary]
             for command in commands]
    lines += [["-n", f"__foldstack_is {command.name}", *fish_words(option)]
              for command in commands for option in command.options]
    return FISH.format(default=commands[0].name, names=" ".join(command.name for command in commands)) + "".join(
        f"complete -c foldstack {shlex.join(line)}\n" for line in lines)
