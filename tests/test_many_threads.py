"""Results that are large enough to be merged and printed by several threads, and to fill the workers' caches."""
import random
from collections import Counter
from itertools import groupby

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
    """The chains are the same few lines in many orders, below two roots."""
    chance = random.Random(1)
    names = [f"{index:036}" for index in range(8)]
    paths = [chance.sample(names, 6) for _ in range(1500)]
    samples = [(chance.choice(["app", "other"]), [*chance.choice(paths[:chance.choice([10, 1500])]), f"f{index % 3}"])
               for index in range(12000)]
    text = "".join(sample(*(f"{name} (/bin/a)" for name in path), comm=comm) for comm, path in samples)
    (tmp_path / "in.txt").write_text(text)
    want = Counter(";".join([comm, *path]) for comm, path in samples)
    assert run("-j", threads, tmp_path / "in.txt").stdout == folded_text(want)


def test_lines_are_still_counted_where_callers_come_back():
    names = [f"function_{index}" for index in range(12)]
    text = (sample(*names) + sample(*reversed(names))) * 3
    done = run(stdin=text + "stray words in a long line\n" + text)
    assert f":{text.count(chr(10)) + 1}: " in done.said


def test_the_same_callers_are_tidied_by_the_rules_of_each_thread():
    names = [f"Lorg/app/C{index};::run" for index in range(6)]
    text = "".join(sample(*path, comm=comm) for comm in ["java", "app"] * 2 for path in (names, names[::-1]))
    lines = run(stdin=text).stdout.decode().splitlines()
    assert [(line.count(";L"), line[-2:]) for line in lines] == [(6, " 2"), (6, " 2"), (0, " 2"), (0, " 2")]


@pytest.fixture(scope="module")
def growing_inputs(tmp_path_factory):
    """Each is larger than all before it, or else small. Returns the paths, and the stacks in the order of time."""
    chance, folder, stacks = random.Random(1), tmp_path_factory.mktemp("inputs"), []
    for index, count in enumerate([1, 30, 2, 100, 5, 400, 9, 1500, 20, 300, 300, 300]):
        own = [[f"f{chance.randrange(12)}" for _ in range(chance.randint(1, 6))] for _ in range(count)]
        (folder / f"{index:02}").write_text("".join(sample(*path, time=1 + at) for at, path in enumerate(own)))
        stacks += [";".join(["app", *path]) for path in own]
    return sorted(folder.iterdir()), stacks


@pytest.mark.parametrize("binary", [SANITIZED, pytest.param(RACE_CHECKED, marks=pytest.mark.full)],
                         ids=["asan", "tsan"])
@pytest.mark.parametrize("threads", [1, 7])
def test_inputs_are_joined_without_one_that_is_refused_late(growing_inputs, tmp_path, binary, threads):
    paths, stacks = growing_inputs
    (tmp_path / "bad").write_text(sample("lost") * 2000 + sample("lost", period=2 ** 64))
    done = run("-j", threads, "--chunk-size=4K", *paths[:6], tmp_path / "bad", *paths[6:], binary=binary, status=3)
    assert done.stdout == folded_text(Counter(stacks))


@pytest.mark.parametrize("binary", [SANITIZED, pytest.param(RACE_CHECKED, marks=pytest.mark.full)],
                         ids=["asan", "tsan"])
def test_joined_inputs_keep_the_stacks_of_their_timed_samples(growing_inputs, binary):
    paths, stacks = growing_inputs
    want = "".join(f"{stack} {len(list(group))}\n" for stack, group in groupby(stacks))
    assert run("-j7", "--time-order", *paths, binary=binary).stdout == want.encode()


def test_one_name_in_three_modules_gets_three_marks():
    text = "".join(sample(f"copy+0x{index:x} ({module})")
                   for index, module in enumerate(["/bin/app", "[kernel.kallsyms]", "/tmp/perf-1.map"] * 2))
    assert run("--all", stdin=text).stdout == b"app;copy 2\napp;copy_[j] 2\napp;copy_[k] 2\n"
    assert run(stdin=text).stdout == b"app;copy 6\n"
