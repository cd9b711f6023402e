"""The console examples of the manual print what they show."""
import os
import re
import subprocess

import pytest
from program import ROOT, SANITIZED

EXAMPLES = [(page.name, *example) for page in sorted(ROOT.glob("docs/*.md"))
            for example in re.findall(r"(?s)```console\n\$ (.*?)\n(.*?)```", page.read_text())]


@pytest.mark.parametrize("page, command, output", EXAMPLES, ids=[example[0] for example in EXAMPLES])
def test_example(page, command, output):
    environment = {**os.environ, "PATH": f"{SANITIZED.parent}:{os.environ['PATH']}"}
    assert subprocess.check_output(command, shell=True, cwd=ROOT, env=environment, text=True) == output
