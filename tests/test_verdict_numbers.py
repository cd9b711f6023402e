"""The distributions and the intervals of a verdict, against SciPy."""
import ctypes
import json
import math
import subprocess

import numpy
import pytest
from program import ROOT, run
from scipy import special, stats

# Of a false alarm in one direction at 99%, and the total's part of it.
TAIL = 0.005
TOTAL_TAIL = TAIL / 4


def test_the_distributions(tmp_path):
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{ROOT}/src", ROOT / "src/analysis/distributions.c",
                    "-lm", "-o", tmp_path / "distributions.so"], check=True)
    library = ctypes.CDLL(str(tmp_path / "distributions.so"))

    def call(name, *numbers):
        library_function = getattr(library, name)
        library_function.restype = ctypes.c_double
        return library_function(*map(ctypes.c_double, numbers))

    for freedom in (1, 2, 3.5, 8, 30, 2000, 10**6, math.inf):
        distribution = stats.t(freedom) if freedom < math.inf else stats.norm()
        for tail in (0.8, 0.2, 0.005, 1e-6, 1e-12):
            t = call("student_critical", tail, freedom)
            assert distribution.sf(t) == pytest.approx(tail, rel=1e-7, abs=0)
            assert call("student_tail", t, freedom) == pytest.approx(tail, rel=1e-7, abs=0)
    for x in (0.01, 0.5, 1, 4, 17, 1e4):
        assert call("digamma", x) == pytest.approx(special.digamma(x), rel=1e-9)
        assert call("trigamma", x) == pytest.approx(special.polygamma(1, x), rel=1e-9)
        assert call("trigamma_inverse", special.polygamma(1, x)) == pytest.approx(x, rel=1e-9)


def judge(folder, before, after):
    """A repetition is a row with a weight for each function."""
    arguments = []
    for side, rows in (("before", before), ("after", after)):
        arguments.append(f"--{side}")
        for number, row in enumerate(rows):
            arguments.append(folder / f"{side}{number}")
            weights = enumerate(numpy.atleast_1d(row))
            arguments[-1].write_text("".join(f"f{index} {weight}\n" for index, weight in weights))
    return json.loads(run("diff", *arguments, "--format=json").stdout)


def p_of_end(test, before, after, percent):
    """An interval ends at the change that a one-sided test just rejects."""
    return test(numpy.array(after) - percent / 100 * numpy.mean(before), before).pvalue / 2


@pytest.mark.parametrize("before, after, test, tail", [
    ([10300, 9500, 10100, 9900, 10600], [11000, 11200, 11300], stats.ttest_ind, TOTAL_TAIL),
    ([10300, 9500, 10100, 9900], [10900, 11500, 11000, 11400], stats.ttest_ind, TOTAL_TAIL / 2),
    ([9000, 10000, 13000, 11000, 15000], [9520, 10480, 13560, 11450, 15500], stats.ttest_rel, TOTAL_TAIL / 2),
], ids=["unequal numbers", "equal numbers", "in turns on a drifting machine"])
def test_the_totals_interval(tmp_path, before, after, test, tail):
    total = judge(tmp_path, before, after)["total"]
    assert [p_of_end(test, before, after, total[end]) for end in ("low", "high")] == pytest.approx([tail, tail])


def test_the_paced_bound_is_that_of_a_regression(tmp_path):
    """Two functions are too few for moderation, and so large a spread in the pace outweighs the slope's prior.
    The lighter function has a third of the functions' chance."""
    pace = numpy.array([100, 130, 80, 115, 90, 140, 100, 135, 105, 125]) * 10000
    is_after = numpy.arange(10) // 5
    weights = 500000 + pace // 5 + 150000 * is_after + numpy.array([3, -2, 1, -4, 2, -1, 4, -3, 0, 2]) * 300
    rows = numpy.column_stack([weights, pace])
    own = judge(tmp_path, rows[:5], rows[5:])["functions"][0]["self"]

    design = numpy.column_stack([numpy.ones(10), is_after, pace])
    fit, squares, *_ = numpy.linalg.lstsq(design, weights, rcond=None)
    error = math.sqrt(squares[0] / 7 * numpy.linalg.inv(design.T @ design)[1, 1])
    paced = fit[1] - error * stats.t.isf(TAIL * 0.75 / 3 * 0.8, 7)
    assert own["low"] * own["before"] / 100 == pytest.approx(paced, rel=1e-4)


def test_a_change_of_the_detectable_size_is_mostly_found(tmp_path):
    """The function is noisy, so the change is large, and the slower side varies more."""
    random = numpy.random.default_rng(1)

    def own(percent):
        rows = random.normal(1, [0.1] + [0.02] * 9, (10, 10)) * 100000
        rows[5:, 0] *= 1 + percent / 100
        functions = judge(tmp_path, rows[:5].astype(int), rows[5:].astype(int))["functions"]
        return next(function["self"] for function in functions if function["function"] == "f0")

    size = numpy.median([own(0)["detectable"] for _ in range(41)])
    assert 0.75 < numpy.mean([own(size)["found"] for _ in range(200)]) < 0.97
