"""The man page, from the option tables and the reference page of the manual."""
import itertools
import re
from pathlib import Path

from description import Command, Option

REFERENCE = Path(__file__).resolve().parent.parent / "docs/reference.md"
SECTIONS = ["Input files", "Output files", "Exit status", "Limits", "Environment"]


def roff(text: str) -> str:
    text = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", text.replace("\\", r"\e"))
    text = re.sub(r"`([^`]*)`", r"\\fB\1\\fR", text).replace("-", r"\-").replace("'", r"\(aq").replace("~", r"\(ti")
    return re.sub(r"(?m)^\.", r"\\&.", text)


def option_groups(options: list[Option]) -> str:
    text = ""
    for title, group in itertools.groupby(options, lambda option: option.group):
        text += f".SS {roff(title)}\n"
        for option in group:
            names = roff(", ".join(f"`{spelling}`" for spelling in option.spellings))
            is_listed = all(choice in option.help for choice in option.choices)
            choices = "" if is_listed else f"\n.br\nFrom: {roff(', '.join(option.choices))}"
            text += f".TP\n{names} \\fI{roff(option.value)}\\fR\n{roff(option.help)}{choices}\n"
    return text


def from_markdown(block: str) -> str:
    """A paragraph, a list, or a table of two columns."""
    lines = block.splitlines()
    if block.startswith("|"):
        return "".join(".TP\n{}\n{}\n".format(*roff(line[2:-2]).split(" | ")) for line in lines[2:])
    if block.startswith("- "):
        return "".join(f".IP \\(bu 2\n{roff(line[2:])}\n" for line in lines)
    return f".PP\n{roff(block)}\n"


def man_page(version: str, commands: list[Command]) -> str:
    sections = dict(re.findall(r"(?ms)^##? (.*?)\n\n(.*?)\n*(?=^## |\Z)", REFERENCE.read_text()))
    shared = [option for option in commands[0].options
              if sum(option in command.options for command in commands) >= len(commands) - 1]
    text = (f'.TH FOLDSTACK 1 "" "foldstack {version}"\n.nr HY 0\n.nh\n.ad l\n.SH NAME\n'
            "foldstack \\- fold, draw, compare and rank profiler output\n.SH SYNOPSIS\n.nf\n")
    for command in commands:
        name = f"[`{command.name}`]" if command is commands[0] else f"`{command.name}`"
        text += roff(f"`foldstack` {name} [OPTION]... {command.operands}\n")
    text += ".fi\n.SH DESCRIPTION\n" + "".join(map(from_markdown, sections["Reference"].split("\n\n")[1:]))
    text += f".SH COMMON OPTIONS\n{option_groups(shared)}"
    for command in commands:
        lacks = sorted({option.group for option in shared} - {option.group for option in command.options})
        text += f'.SH "FOLDSTACK {command.name.upper()}"\n{roff(command.summary)}\n'
        text += "".join(f"It has no {group} options.\n" for group in lacks)
        text += f".PP\n.EX\n{roff(command.examples)}.EE\n"
        text += option_groups([option for option in command.options if option not in shared])
    for title in SECTIONS:
        text += f".SH {title.upper()}\n" + "".join(map(from_markdown, sections[title].split("\n\n")))
    return text + (".SH SEE ALSO\n.BR perf\\-record (1),\n.BR perf\\-script (1),\n"
                   "and the whole manual in\n.I share/doc/foldstack\nbelow the prefix, such as /usr.\n")
