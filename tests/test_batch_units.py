"""Files in different units that land in one result of a batch."""
import shutil

import pytest
from archives import BY_HOST, results, tree, write
from program import ROOT, run, sample

WITH_PERIODS = sample("f", period=1000, event="cpu-clock")
WITHOUT_PERIODS = "app    12 [000]     1.000000: cpu-clock: \n\t            1000 f (/bin/app)\n\n"
MIXED = ("in 'host=a/cpu-clock.folded', weights in different units are added up: "
         "nanoseconds of cpu time (as in 'in/d1/a/x') and samples (as in 'in/d2/a/x')")


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path / "in", {"d1/a/x": WITH_PERIODS, "d2/a/x": WITHOUT_PERIODS, "d2/b/x": WITHOUT_PERIODS})


def assert_warns_and_fails_strict(*job):
    said = run("batch", *job).said
    assert f"warning: {MIXED}" in said and said.count("different units") == 1
    assert MIXED in run("batch", *job, "--strict", "-q", status=1).said
    return said


def test_a_first_job_and_a_rerun_warn(tmp_path):
    assert MIXED in run("batch", "in", *BY_HOST, "--strict", "-o", "refused", status=1).said
    assert not results(tmp_path / "refused")
    for read in 3, 0:
        assert f"{read} read now" in assert_warns_and_fails_strict("in", *BY_HOST, "-o", "out")
    assert results(tmp_path / "out")["host=a/cpu-clock.folded"] == {"app;f": 1001}


def test_a_new_file_is_compared_with_the_stored_ones(archive):
    (archive / "d2/a/x").unlink()
    run("batch", "in", *BY_HOST, "--strict", "-o", "out")
    write(archive, {"d2/a/x": WITHOUT_PERIODS})
    assert "1 read now" in assert_warns_and_fails_strict("in", *BY_HOST, "-o", "out")


def test_units_that_meet_only_in_the_merge():
    shards = [f"shard{index}" for index in range(3)]
    for index, shard in enumerate(shards):
        run("batch", "in", BY_HOST[0], "--group-by=day", "--strict", f"--shard={index}/3", "-o", shard)
    run("batch", "--merge", *shards, "--strict", "-o", "out")
    assert_warns_and_fails_strict("--merge", *shards, "--group-by=host", "-o", "out")


@pytest.mark.parametrize("remedy", ["--group-by=day", "--weight=samples", "--layout=d1/*/*", "--event-filter=cycles"])
def test_units_that_stay_apart_pass_strict(remedy, archive):
    write(archive, {"d1/a/other": sample("f", period=5), "d1/a/folded": "main;f 3\n"})
    run("batch", "in", BY_HOST[0], remedy, "--strict", "-o", "out")


def test_many_mixed_results_are_counted(archive):
    write(archive, {f"d{day}/h{host}/x": text
                    for host in range(7) for day, text in enumerate([WITH_PERIODS, WITHOUT_PERIODS])})
    said = run("batch", "in", *BY_HOST, "-o", "out").said
    assert said.count("different units") == 5 and "mixed in 8 results in all" in said


def test_a_stored_folder_with_units_opens(archive, tmp_path):
    shutil.rmtree(archive)
    shutil.copytree(ROOT / "tests/stored/batch-1-units/out", "stored")
    before = tree(tmp_path / "stored")
    assert_warns_and_fails_strict("--merge", "stored", "-o", "out")
    assert results(tmp_path / "out") == {"host=a/cpu-clock.folded": {"app;f": 1001},
                                         "host=b/cpu-clock.folded": {"app;f": 1}}
    assert tree(tmp_path / "stored") == before
