"""Results that are large enough to be merged and printed by several threads, and to fill the workers' caches."""
import random
from collections import Counter

import pytest
from program import RACE_CHECKED, SANITIZED, run, sample


def folded_text(stacks):
    return "".join(f"{stack} {weight}\n" for stack, weight in sorted(stacks.items())).encode()


@pytest.fixture(scope="module")
def uneven_stacks():
    """Among short lines lie a few stretches of long ones, which outgrow the piece that they are printed in."""
    chance = random.Random(1)
    stacks = Counter(";".join(f"function_{chance.randrange(40)}" for _ in range(chance.randint(1, 6)))
                     for _ in range(40000))
    stacks.update(f"function_{root};{'long' * 10000};{leaf}" for root in (1, 2, 30) for leaf in range(100))
    return stacks


@pytest.mark.parametrize("binary", [SANITIZED, pytest.param(RACE_CHECKED, marks=pytest.mark.full)],
                         ids=["asan", "tsan"])
@pytest.mark.parametrize("threads", [1, 3, 200])
def test_lines_come_out_in_order(uneven_stacks, tmp_path, binary, threads):
    lines = folded_text(uneven_stacks).splitlines(keepends=True)
    random.Random(2).shuffle(lines)
    (tmp_path / "in.folded").write_bytes(b"".join(lines))
    assert run("-j", threads, tmp_path / "in.folded", binary=binary).stdout == folded_text(uneven_stacks)


def test_a_full_disk_stops_all_printers(uneven_stacks):
    done = run("-j4", "-o", "/dev/full", stdin=folded_text(uneven_stacks), status=1)
    assert "No space left" in done.said


@pytest.mark.parametrize("threads", [1, 200])
def test_callers_that_come_back_are_told_from_those_that_nearly_do(tmp_path, threads):
    """Swapping two lines of 64 bytes leaves a chain's quick hash as it is."""
    chance = random.Random(1)
    names = [f"{index:036}" for index in range(8)]
    paths = [chance.sample(names, 6) for _ in range(1500)]
    samples = [(chance.choice(["app", "other"]), [*chance.choice(paths[:chance.choice([10, 1500])]), f"f{index % 3}"])
               for index in range(12000)]
    text = "".join(sample(*(f"{name} (/bin/a)" for name in path), comm=comm) for comm, path in samples)
    (tmp_path / "in.txt").write_text(text)
    want = Counter(";".join([comm, *path]) for comm, path in samples)
    assert run("-j", threads, tmp_path / "in.txt").stdout == folded_text(want)


def test_one_name_in_three_modules_gets_three_marks():
    text = "".join(sample(f"copy+0x{index:x} ({module})")
                   for index, module in enumerate(["/bin/app", "[kernel.kallsyms]", "/tmp/perf-1.map"] * 2))
    assert run("--all", stdin=text).stdout == b"app;copy 2\napp;copy_[j] 2\napp;copy_[k] 2\n"
    assert run(stdin=text).stdout == b"app;copy 6\n"
