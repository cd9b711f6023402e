"""--keep and --forget, the folder's formats, and what survives damage, kills and a full disk."""
import fcntl
import gzip
import itertools
import os
import random
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from archives import BY_HOST, ask_catalogue, ledger, results, tree, write
from program import ENVIRONMENT, RELEASE, ROOT, TINY, run, sample, weights

FILES = {"d1/a/x": sample("main", "f", period=1), "d1/b/x": sample("main", "g", period=20),
         "d2/a/x": sample("main", "f", period=300), "d2/b/x": sample("main", "h", period=4000)}
WHOLE = {"app;main;f": 301, "app;main;g": 20, "app;main;h": 4000}
SECOND_DAY = {"app;main;f": 300, "app;main;h": 4000}
STORED = ROOT / "tests/stored"


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path / "in", FILES)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def batch(*arguments, out="out", folder="in", **options):
    return run("batch", folder, *BY_HOST, *arguments, "-o", out, **options).said


def files_read(*arguments, **options):
    return int(re.search(r"(\d+) read now", batch(*arguments, **options))[1])


def answer(*arguments, out="out", **options):
    return weights(run(out, *arguments, **options).stdout)


def statuses(out):
    return {path: line["status"] for path, line in ledger(out).items()}


def packs(out):
    return sorted((out / ".state/results").iterdir())


def keep_first_day():
    batch("--keep")
    shutil.rmtree("in/d1")
    batch("--keep")


def test_a_result_outlives_its_file_whatever_later_jobs_say(archive, out):
    batch("--keep")
    before = results(out)
    shutil.rmtree("in/d1")
    assert "2 ok, 0 partial, 0 failed, 0 skipped, 2 kept; 0 read now" in batch()
    assert statuses(out) == {"in/d1/a/x": "kept", "in/d1/b/x": "kept", "in/d2/a/x": "ok", "in/d2/b/x": "ok"}
    assert results(out) == before and answer() == WHOLE
    run("batch", "--files-from=-", *BY_HOST, "-o", out, stdin="in/d2/a/x\n")
    assert answer() == WHOLE
    assert "2 kept results lie outside" in batch("--layout=d2/{host}/*")
    assert answer() == SECOND_DAY
    batch(folder=archive)
    assert answer() == WHOLE


def test_without_keep_a_result_goes_with_its_file():
    batch()
    shutil.rmtree("in/d1")
    batch()
    assert answer() == SECOND_DAY


def test_a_file_that_comes_back_or_changes_counts_once(archive, out):
    keep_first_day()
    write(archive, {"d1/a/x": sample("main", "f", period=2), "d2/b/x": sample("main", "h", period=5000)})
    batch()
    assert answer() == {"app;main;f": 302, "app;main;g": 20, "app;main;h": 5000}


@pytest.mark.parametrize("husk", [Path.touch, lambda path: path.symlink_to("nowhere")], ids=["emptied", "broken link"])
def test_what_is_left_of_a_removed_file_drops_nothing(husk, archive, out):
    batch("--keep")
    (archive / "d1/b/x").unlink()
    husk(archive / "d1/b/x")
    batch()
    assert answer() == WHOLE and statuses(out)["in/d1/b/x"] == "kept"


def compress_all(archive, keeps_plain=False):
    for path in list(archive.glob("*/*/x")):
        path.with_suffix(".gz").write_bytes(gzip.compress(path.read_bytes()))
        if not keeps_plain:
            path.unlink()


@pytest.mark.parametrize("change", ["compressed", "compressed during a job", "renamed", "moved", "copied"])
def test_a_file_under_a_new_name_counts_once(change, archive, out):
    batch("--keep")
    if change == "compressed during a job":
        compress_all(archive, keeps_plain=True)
        batch()
    if change.startswith("compressed"):
        compress_all(archive)
    elif change == "renamed":
        (archive / "d1/a/x").rename(archive / "d1/a/y")
    elif change == "moved":
        archive = archive.rename("other")
    else:
        archive = shutil.copytree(archive, "other", copy_function=shutil.copy)
    batch(folder=archive)
    assert answer() == WHOLE and set(statuses(out).values()) == {"ok"}


def test_another_capture_with_the_same_name_and_samples_drops_nothing(tmp_path):
    batch("--keep")
    shutil.rmtree("in")
    batch(folder=write(tmp_path / "next", {"d1/a/x": sample("main", "k")}))
    assert answer() == {**WHOLE, "app;main;k": 1}


def test_kept_results_refuse_other_folding_options(out):
    batch("--keep")
    assert files_read("--no-comm") == 4 and files_read() == 4
    shutil.rmtree("in/d1")
    before = tree(out)
    said = batch("--no-comm", status=1)
    assert "2 files that cannot be read again, made with no folding options" in said and "--forget" in said
    assert tree(out) == before
    batch("--no-comm", "--forget=path~.")
    assert answer() == {"main;f": 300, "main;h": 4000}


def test_forgetting(out):
    keep_first_day()
    assert "the values of day are 'd1'" in batch("--forget=day>d1")
    assert "the keys are day, host, path" in batch("--forget=date<d2", status=2)
    assert answer() == WHOLE
    assert "forgot 1 file" in batch("--forget=day<=d2", "--forget=host=b")
    assert answer() == {**SECOND_DAY, "app;main;f": 301} and "in/d1/b/x" not in ledger(out)
    assert ask_catalogue(out, "SELECT sum(size) FROM parts") == ask_catalogue(out, "SELECT records_size FROM packs")
    assert len(packs(out)) == 1


@pytest.mark.parametrize("is_missing", [True, False], ids=["missing", "empty"])
@pytest.mark.parametrize("first", [[], ["--keep"]])
def test_an_absent_archive_is_a_warning_only_with_keep_or_forget(first, is_missing, archive):
    batch(*first)
    shutil.rmtree(archive)
    if not is_missing:
        archive.mkdir()
    batch(status=1)
    assert "warning: 'in' is missing or holds no file" in batch("--forget=day<d2")
    assert answer() == SECOND_DAY
    assert "is it mounted" in batch("--keep")
    assert answer() == SECOND_DAY


def run_shards(count, *arguments, **options):
    """Returns how many files they have read."""
    return sum(files_read(f"--shard={index}/{count}", *arguments, out=f"shard{index}", **options)
               for index in range(count))


def merge(count, *arguments, **options):
    run("batch", "--merge", *(f"shard{index}" for index in range(count)), *arguments, "-o", "out", **options)


@pytest.mark.parametrize("keeper", ["shards", "merge"])
def test_a_merge_keeps_and_forgets(keeper, archive, out):
    run_shards(2, *["--keep"] * (keeper == "shards"))
    merge(2, *["--keep"] * (keeper == "merge"))
    shutil.rmtree("in/d1")
    compress_all(archive)
    run_shards(3)
    merge(3)
    assert answer() == WHOLE and answer("--where=day=d2") == SECOND_DAY
    merge(3, "--forget=day=d1")
    assert answer() == SECOND_DAY


def test_shards_read_only_what_the_merged_folder_lacks(archive, out):
    def job(count, status=0):
        for path in Path().glob("shard*"):
            shutil.rmtree(path)
        read = run_shards(count, "--known=out")
        merge(count, "--keep", status=status)
        return read

    assert job(2) == 4
    shutil.rmtree("in/d1")
    write(archive, {"d3/a/x": sample("new")})
    assert job(3) == 1 and answer() == {**WHOLE, "app;new": 1}
    assert job(1) == 0 and results(out)["host=a/cycles.folded"] == {"app;main;f": 301, "app;new": 1}
    assert "ask the merged folder" in run("shard0", status=1).said
    assert "'other' lacks it" in run("batch", "--merge", "shard0", "-o", "other", status=1).said
    assert files_read("--shard=0/1", out="shard0") == 3

    packs(out)[0].unlink()
    assert job(1, status=3) == 0
    assert job(1, status=3) == 3 and answer(status=3) == {**SECOND_DAY, "app;new": 1}


def damage_record(out, path):
    [(name, offset)] = ask_catalogue(out, "SELECT name, dictionary_size + start FROM files, parts, packs "
                                          f"WHERE file = files.id AND pack = packs.id AND path = '{path}'")
    flip_byte(out / f".state/results/{name}.pack", offset + 2)


def flip_byte(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 4
    path.write_bytes(data)


def test_a_damaged_result_is_read_again_or_is_a_named_loss(out):
    keep_first_day()
    shutil.copytree(out, "backup")
    damage_record(out, "in/d1/b/x")
    damage_record(out, "in/d2/a/x")
    done = run(out, status=3)
    assert weights(done.stdout) == {"app;main;f": 1, "app;main;h": 4000}
    assert "in/d1/b/x: its stored stacks are damaged, and it has left the archive" in done.said
    assert "in/d2/a/x: its stored stacks are damaged; run the batch again" in done.said
    assert answer("--where=host=b", "--where=day=d2") == {"app;main;h": 4000}
    assert run(out, "--strict", status=1).stdout == b""
    for read in 1, 0:
        assert files_read(status=3) == read and statuses(out)["in/d1/b/x"] == "failed"
        assert answer(status=3) == {**SECOND_DAY, "app;main;f": 301}

    shutil.copytree("backup/.state/results", out / ".state/results", dirs_exist_ok=True)
    assert answer() == WHOLE
    batch()
    damage_record(out, "in/d1/b/x")
    batch("--forget=host=b")
    assert answer() == {**SECOND_DAY, "app;main;f": 301}


@pytest.mark.full
def test_no_damage_to_one_file_of_the_state_gives_a_wrong_answer(out):
    keep_first_day()
    whole, chance = tree(out), random.Random(1)
    for name in (name for name, data in whole.items() if name.startswith(".state") and data):
        for attempt in range(24 if name.endswith(".pack") else 6):
            shutil.copytree(out, "damaged")
            path, offset = Path("damaged", name), chance.randrange(len(whole[name]))
            flip_byte(path, offset) if attempt % 3 else os.truncate(path, offset) if attempt else path.unlink()
            for _ in "before a job", "after it":
                done = run("damaged", status=(0, 3), binary=RELEASE)
                lost = re.findall(r"in/(\S+): its stored stacks", done.said)
                assert bool(lost) == (done.returncode == 3) and (not lost or name.endswith(".pack"))
                assert weights(done.stdout).total() == sum(
                    int(text.split()[4]) for file, text in FILES.items() if file not in lost)
                said = batch(out="damaged", status=(0, 1, 3), binary=RELEASE)
                assert "read now" in said or "manifest.json' is damaged" in said
            shutil.rmtree("damaged")


def test_results_stay_on_the_disk_while_a_query_runs(out):
    keep_first_day()
    before = packs(out)
    with open(out / ".state/queries") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        batch("--forget=day=d1")
        assert answer() == SECOND_DAY and {*before} < {*packs(out)}
    batch()
    assert not {*before} & {*packs(out)}


@pytest.mark.full
def test_a_query_during_a_job_sees_the_old_state_or_the_new(archive):
    """Each job changes the weight of all files, which lie in several packs."""
    jobs = f"""for n in $(seq 2 25); do
        for file in in/*/*/*; do echo "f $n" >$file; done
        {TINY} batch in --keep -q -o out || exit; done"""
    write(archive, {name: "f 1\n" for name in [*FILES, *(f"d3/a/{index}" for index in range(16))]})
    run("batch", "in", "-o", "out", binary=TINY)
    seen = set()
    with subprocess.Popen(["sh", "-c", jobs], env=ENVIRONMENT) as process:
        while process.poll() is None:
            seen.add(answer(binary=RELEASE)["f"])
    assert not process.returncode and len(seen) > 1 and seen <= {20 * n for n in range(1, 26)}


# ---- Stored folders ----

FIRST_RELEASE = {"kiln;main;blend": 700, "kiln;main;grind": 1000}


def test_a_folder_of_format_1_answers_as_it_is(out):
    shutil.copytree(STORED / "batch-1/out", out)
    before = tree(out)
    assert answer("--event-filter=cycles") == answer("--where=host=web1", "--where=comm=kiln") == FIRST_RELEASE
    assert answer("--where=host=web2", "--no-comm") == {"java.lang.Thread.run;demo.Mixer.blend": 1}
    assert "only the names" in run("report", out).said
    assert tree(out) == before


def test_units_of_format_1_survive_the_migration(out):
    shutil.copytree(STORED / "batch-1-units/out", out)
    for _ in "before", "after":
        assert "different units" in run(out).said
        assert run(out, "--where=day=d2", "--strict").stdout
        batch("--keep", folder="gone")
    assert not (out / ".state/journal.tsv").exists() and [path.suffix for path in packs(out)] == [".pack"]


def test_a_folder_of_format_2_still_opens(out):
    """A checkout gives the one file of its archive a new time, so the first job reads that again."""
    shutil.copytree(STORED / "batch-2", ".", dirs_exist_ok=True)
    for is_first in True, False:
        assert run("report", out, "--format=csv", "--sort=day,host,comm,dso,symbol").stdout.decode() == (
            STORED / "batch-2/report.csv").read_text()
        assert answer("--where=route=/cart", "--event-filter=cpu") == {"main.main;main.cart": 30000000}
        assert files_read(folder="archive") == is_first


# ---- Faults ----

@pytest.fixture(scope="module")
def injector(tmp_path_factory):
    path = tmp_path_factory.mktemp("faults") / "inject.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", ROOT / "tests/faults/inject.c", "-o", path], check=True)
    return path


@pytest.mark.full
@pytest.mark.parametrize("kind", ["kill", "write"])
@pytest.mark.parametrize("way", ["nightly", "merge", "migration"])
def test_a_kill_or_a_full_disk_at_any_point_loses_nothing(way, kind, injector, archive, out):
    job = ["batch", "in", *BY_HOST, "--keep", "--forget=host=b"]
    if way == "migration":
        shutil.copytree(STORED / "batch-1/out", out)
        shutil.rmtree(archive)
    else:
        keep_first_day()
        write(archive, {"d3/a/x": sample("new"), "d2/a/x": sample("changed")})
    if way == "merge":
        run_shards(2, "--known=out")
        job = ["batch", "--merge", "shard0", "shard1", job[-1]]

    def look(folder):
        return answer("--all-events", out=folder, binary=RELEASE)

    before = look(out)
    run(*job, "-o", shutil.copytree(out, "clean"))
    after = look("clean")
    assert (before == after) == (way == "migration")
    for call in itertools.count(1):
        shutil.copytree(out, "hit")
        done = run(*job, "-o", "hit", status=(0, 1, -signal.SIGKILL), binary=RELEASE,
                   env={**ENVIRONMENT, "LD_PRELOAD": str(injector), "FAULT_KIND": kind, "FAULT_AT": str(call),
                        "FAULT_MARK": "mark", "FAULT_LASTS": "1"})
        assert look("hit") in (before, after)
        run(*job, "-o", "hit", binary=RELEASE)
        assert look("hit") == after and results(Path("hit")) == results(Path("clean"))
        assert ledger(Path("hit")) == ledger(Path("clean")) and len(packs(Path("hit"))) == 1
        shutil.rmtree("hit")
        if not done.returncode:
            break
    assert call > 15


# ---- Limits ----

@pytest.mark.full
@pytest.mark.parametrize("files", [1, 150])
def test_frame_names_stay_within_the_memory_limit(files, tmp_path):
    lines = [f"main;{index:0200}_{index % 7} 1\n" for index in range(300000)]
    write(tmp_path / "names", {str(index): "".join(lines[index::files]) for index in range(files)})
    done = run("-f%M", RELEASE, "batch", "names", "-j2", "--memory-limit=32M", "-qo", "out", binary="time")
    assert int(done.said) < 32 * 1024
    assert Path("out/samples.folded").read_text() == "".join(lines)


def test_events_and_notes_survive_a_change_of_the_name_table(tmp_path):
    text = "".join(sample(f"{index:0500}", event=f"e{index % 3}", period=index) for index in range(12000))
    write(tmp_path / "names", {"x": text.replace("      11997 e0", " e0")})
    for limit in "1G", "1M":
        run("batch", "names", "-j2", f"--memory-limit={limit}", "-o", limit)
    assert results(tmp_path / "1M") == results(tmp_path / "1G") and ledger(tmp_path / "1M") == ledger(tmp_path / "1G")
    assert "different units" in ledger(tmp_path / "1M")["names/x"]["message"]
