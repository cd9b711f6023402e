#!/usr/bin/env python3
"""generate.py DESCRIBER FOLDER writes what is installed beside the program."""
import json
import subprocess
import sys
from pathlib import Path

import completions
from description import read_commands
from man_page import man_page


def main(describer: str, folder: Path) -> None:
    description = json.loads(subprocess.check_output([describer]))
    commands = read_commands(description)
    files = {"foldstack.1": man_page(description["version"], commands),
             "foldstack.bash": completions.for_bash(commands),
             "_foldstack": completions.for_zsh(commands), "foldstack.fish": completions.for_fish(commands),
             "old-names": "".join(f"{name}\n" for name in description["old_names"])}
    for name, text in files.items():
        (folder / name).write_text(text)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
