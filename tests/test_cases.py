"""Each row of cases.tsv: an input, options, and the exact output."""
import shlex

import pytest
from program import ROOT, TINY_CHUNKS, run

ROWS = [line.split("\t") for line in (ROOT / "tests/cases.tsv").read_text().splitlines()[1:]]


@pytest.mark.parametrize("source, options, expected", ROWS)
def test_case(source, options, expected):
    want = (ROOT / expected).read_bytes()
    assert run(*shlex.split(options), ROOT / source).stdout == want
    assert run(*shlex.split(options), *TINY_CHUNKS, stdin=(ROOT / source).read_bytes()).stdout == want
