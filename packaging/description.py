"""What describe_commands.c prints."""
from typing import Any, NamedTuple


class Option(NamedTuple):
    group: str
    name: str
    letter: str
    value: str
    help: str
    choices: list[str]

    @property
    def spellings(self) -> list[str]:
        return [*([f"-{self.letter}"] if self.letter else []), f"--{self.name}"]

    @property
    def takes_list(self) -> bool:
        return self.value == "LIST" or self.value.endswith(",...")


class Command(NamedTuple):
    name: str
    operands: str
    summary: str
    examples: str
    options: list[Option]


def read_commands(description: dict[str, Any]) -> list[Command]:
    """The first is the default."""
    return [Command(**command)._replace(options=[Option(**option) for option in command["options"]])
            for command in description["commands"]]
