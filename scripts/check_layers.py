#!/usr/bin/env python3
"""Checks that a folder of src/ includes only from itself and from those below it in docs/architecture.md."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path


def faults(root: Path) -> Iterator[str]:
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


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parent.parent)) or 0)
