#!/usr/bin/env python3
"""Checks that the dependencies in src/ go one way.

A folder includes only from itself and from those below it in docs/architecture.md. No modules call one another in a
circle, where a module is a .c file with the .h file of the same name. src/analysis does no I/O, neither itself nor
through the functions that it calls. Calls are found in the formatted text, so those through a pointer are not seen.
"""
import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.DOTALL)
# clang-format puts the braces of a function, and no others, alone in the first column.
DEFINITION = re.compile(r"^(\w[^;{}#]*?)\n\{\n(.*?)^\}", re.DOTALL | re.MULTILINE)
CALL = re.compile(r"(?<![\w.])(?<!->)([a-z_]\w*)\(")
CLEANUP = re.compile(r"\bCLEANUP\((\w+)\)")
IO_CALL = re.compile(r"(f|fd|fre|p)?open(at|dir)?|creat|[fp]?(read|write)v?|v?[fd]?printf|f?(put|get)[sc]|(put|get)char"
                     r"|getline|f?scanf|perror|[fl]?stat(at|x)?|access|read(dir|link)|realpath|unlink(at)?|rename(at)?"
                     r"|remove|mkdir(at)?|mko?stemp|tmpfile|ioctl|socket|system|dlopen|elf_begin|dwarf_begin")
# It prints a message and ends the program, which any allocation may do.
OUT_OF_MEMORY = "memory_exhausted"


class Function(NamedTuple):
    module: str
    name: str


def include_faults(root: Path) -> Iterator[str]:
    layers = re.findall(r"(?m)^\| `src/(\w+)` \|", (root / "docs/architecture.md").read_text())
    folders = {path.name for path in root.glob("src/*/") if path.is_dir()}
    yield from (f"src/{folder} has no row in docs/architecture.md" for folder in sorted(folders - set(layers)))
    for place, layer in enumerate(layers):
        for path in sorted(root.glob(f"src/{layer}/**/*.[ch]")):
            allowed = layers[place:] + (["support"] if path.stem.endswith("_test") else [])
            for number, line in enumerate(path.read_text().splitlines(), 1):
                found = re.match(r'\s*#\s*include\s*(["<])(.*?)[">]', line)
                parts = found[2].split("/") if found else []
                is_ours = found and (found[1] == '"' or parts[0] in folders)
                if is_ours and (parts[0] not in allowed or ".." in parts):
                    yield f"{path.relative_to(root)}:{number}: src/{layer} may not include {'/'.join(parts)}"


def read_calls(root: Path) -> dict[Function, list[Function]]:
    """What each function calls. A function of a library has the module ""."""
    called: dict[Function, set[str]] = {}
    public: dict[str, Function] = {}
    for path in sorted(root.glob("src/**/*.[ch]")):
        if path.stem.endswith("_test"):
            continue
        module = str(path.relative_to(root).with_suffix(""))
        for head, body in DEFINITION.findall(COMMENT_OR_LITERAL.sub("", path.read_text())):
            if not (names := CALL.findall(re.sub(r"__attribute__\(\(.*?\)\)+", "", head))):
                continue
            function = Function(module, names[0])
            called.setdefault(function, set()).update(CALL.findall(body), CLEANUP.findall(body))
            if path.suffix == ".h" or not re.search(r"\bstatic\b", head):
                public[function.name] = function

    def resolve(module: str, name: str) -> Function:
        return Function(module, name) if (module, name) in called else public.get(name, Function("", name))
    return {caller: [resolve(caller.module, name) for name in sorted(names)] for caller, names in called.items()}


def cycle_faults(calls: dict[Function, list[Function]]) -> Iterator[str]:
    uses: dict[str, dict[str, str]] = {}  # for each module, those that it calls, each with one such function
    for caller, callees in calls.items():
        uses.setdefault(caller.module, {}).update(callee for callee in callees if callee.module != caller.module)
    while True:
        try:
            TopologicalSorter(uses).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
        # Taking the cycle's calls away lets the next search find another one.
        steps = [f"{caller} calls {uses[caller].pop(callee)}()" for caller, callee in zip(cycle, cycle[1:])]
        yield "modules call one another in a circle: " + ", ".join(steps)


def io_faults(calls: dict[Function, list[Function]]) -> Iterator[str]:
    ways = {start: f"{start.module}: {start.name}" for start in calls if start.module.startswith("src/analysis/")}
    pending = list(ways)
    while pending:
        caller = pending.pop()
        for callee in calls[caller]:
            if not callee.module and IO_CALL.fullmatch(callee.name):
                yield f"src/analysis may do no I/O: {ways[caller]} > {callee.name}"
            elif callee.module and callee not in ways and callee.name != OUT_OF_MEMORY:
                ways[callee] = f"{ways[caller]} > {callee.name}"
                pending.append(callee)


def faults(root: Path) -> list[str]:
    calls = read_calls(root)
    return [*include_faults(root), *cycle_faults(calls), *io_faults(calls)]


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parent.parent)) or 0)
