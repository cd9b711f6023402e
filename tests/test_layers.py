"""The check that the linter runs on includes."""
import shutil

import pytest
from program import ROOT, run

CHECK = ROOT / "scripts/check_layers.py"


@pytest.mark.parametrize("path, line, fault", [
    ("formats/perf/new.c", '#include "engine/engine.h"', "new.c:1: src/formats may not include engine/engine.h"),
    ("base/new.h", "#include <cli/job.h>", "src/base may not include cli/job.h"),
    ("base/new.c", '#include "base/../cli/job.h"', "src/base may not"),
    ("base/new.c", '#include "support/testing.h"', "src/base may not"),
    ("extra/new.c", "", "src/extra has no row"),
])
def test_an_include_from_above_is_found(path, line, fault, tmp_path):
    for folder in ("src", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    run(tmp_path, binary=CHECK)
    (tmp_path / "src" / path).parent.mkdir(exist_ok=True)
    (tmp_path / "src" / path).write_text(line)
    assert fault in run(tmp_path, binary=CHECK, status=1).said
