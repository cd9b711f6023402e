"""What a later batch on the same folder reads again, writes again, and refuses to destroy."""
import os
import re
import shutil

import pytest
from archives import BY_HOST, ask_catalogue, ledger, results, summary, tree, write
from program import ROOT, compress, run, sample

FILES = {"d1/a/x": sample("main", "f"), "d1/b/x": sample("main", "g"), "d2/b/x": sample("main", "g", event="faults"),
         "d2/a/y": "main;h 4\n", "d2/a/notes": "Dear diary,\n"}
WHOLE = {"host=a/cycles.folded": {"app;main;f": 1}, "host=b/cycles.folded": {"app;main;g": 1},
         "host=b/faults.folded": {"app;main;g": 1}, "host=a/samples.folded": {"main;h": 4}}


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path / "in", FILES)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def files_read(*arguments, out="out", **options):
    return int(re.search(r"(\d+) read now", run("batch", *BY_HOST, *arguments, "-o", out, **options).said)[1])


def stamps(out):
    return tree(out), {path: path.stat().st_mtime_ns for path in out.rglob("*") if path.is_file()}


def assert_refused(out, cause, *arguments, **options):
    before = stamps(out)
    assert cause in run("batch", *arguments, "-o", out, status=1, **options).said
    assert stamps(out) == before


@pytest.mark.parametrize("cause, arguments, listed", [
    ("outside the layout", ["in", "--layout={host}/*"], ""),
    ("outside the layout", ["in", "--layout={host}/*", "--shard=0/2"], ""),
    ("no profile", ["in", "--layout=*/*/notes", "--no-comm"], ""),
    ("is it mounted", ["empty"], ""),
    ("is it mounted", ["empty", "--shard=1/2"], ""),
    ("no profile", ["unmounted"], ""),
    ("names no file", ["--files-from=-"], ""),
    ("No such file", ["--files-from=-"], "absent\n"),
    ("no file has the event 'cyles', so no result is written; there are samples of 'cycles', 'faults'",
     ["in", "--event-filter=cyles", "-j1"], ""),
])
def test_a_slip_touches_nothing(cause, arguments, listed, out, tmp_path):
    os.mkdir("empty")
    write(tmp_path, {"unmounted/README": "The disk is not mounted.\n"})
    files_read("in")
    assert_refused(out, cause, *arguments, stdin=listed)
    assert files_read("in") == 0 and results(out) == WHOLE


def test_one_empty_mount_point_among_several_is_refused(out, tmp_path):
    write(tmp_path / "more", {"d1/c/x": sample("f")})
    os.mkdir("new")
    files_read("in", "more", "new")
    assert files_read("in", "more", "new") == 0
    shutil.rmtree("more/d1")
    assert_refused(out, "'./more' holds no file", "in", "./more", *BY_HOST)
    files_read("in")
    assert files_read("in", "more") == 0 and results(out) == WHOLE


def test_a_first_job_may_match_no_file_but_must_find_its_event(out):
    assert "does --layout fit" in run("batch", "in", "--layout={host}/*", "-o", out).said
    assert_refused(out, "no file has the event", "in", "--event-filter=cyles")
    run("batch", "in/d2/a", "--event-filter=cyles", "-o", out)
    assert results(out) == {"samples.folded": {"main;h": 4}}


@pytest.mark.parametrize("earlier", [None, "refused by --strict", "without results", "with results"])
@pytest.mark.parametrize("fault", ["cut", "broken link"])
def test_a_job_whose_files_all_fail_is_refused_only_to_save_results(earlier, fault, out, tmp_path):
    bad = write(tmp_path / "bad", {"x": sample("f") + "what is this\n"})
    if earlier == "refused by --strict":
        run("batch", bad, "--strict", "-o", out, status=1)
    elif earlier:
        run("batch", bad, "--include=" + ("f" if earlier == "with results" else "absent"), "-o", out)
    (bad / "x").unlink()
    if fault == "cut":
        (bad / "x").write_bytes(compress("zstd", sample("f").encode())[:12])
    else:
        (bad / "x").symlink_to("nowhere")
    if earlier == "with results":
        assert_refused(out, "no file counts", bad)
    else:
        run("batch", bad, "-o", out, status=3)
        assert [line["status"] for line in ledger(out).values()] == ["failed"]


def test_results_stay_if_the_only_file_with_the_event_fails(archive, out):
    job = ["in", "--layout=*/*/x", "--event-filter=faults"]
    run("batch", *job, "-o", out)
    write(archive, {"d2/b/x": sample("g", event="faults", period=2**63) * 3})
    before = results(out)
    assert "d2/b/x" in run("batch", *job, "-o", out, status=1).said
    assert results(out) == before != {}


def test_a_stored_file_may_be_the_only_one_with_the_event(archive, out):
    files_read("in", "--event-filter=faults")
    write(archive, {"d3/a/x": sample("f")})
    assert files_read("in", "--event-filter=faults") == 1
    assert set(results(out)) == {"host=b/faults.folded", "host=a/samples.folded"}
    (archive / "d2/b/x").unlink()
    assert_refused(out, "no file has the event", "in", *BY_HOST, "--event-filter=faults")


def test_only_the_merge_knows_that_no_shard_has_a_match(out):
    shards = [f"shard{index}" for index in range(6)]

    def run_shards(*arguments):
        return sum(files_read("in", *arguments, f"--shard={index}/6", out=shard) for index, shard in enumerate(shards))

    assert run_shards("--event-filter=faults") == 5
    run("batch", "--merge", *shards, "-o", out)
    assert set(results(out)) == {"host=b/faults.folded", "host=a/samples.folded"}
    run_shards("--event-filter=cyles")
    assert_refused(out, "no file has the event", "--merge", *shards)
    assert run_shards("--event-filter=faults") == 0

    run("batch", "in", "--layout=nothing", "-o", "unmatched")
    assert_refused(out, "outside the layout", "--merge", "unmatched")


def test_a_shard_of_format_1_that_has_lost_a_line_of_its_journal_is_refused(out, tmp_path):
    shutil.copytree(ROOT / "tests/stored/batch-1/out", "shard")
    journal = tmp_path / "shard/.state/journal.tsv"
    journal.write_text(journal.read_text().split("\n", 1)[1])
    assert "damaged journal" in run("batch", "--merge", "shard", "-o", out, status=1).said
    assert "may lack files" in run("shard", status=3).said


def test_a_merge_says_how_to_mend_a_shard_whose_stacks_are_damaged(out, tmp_path):
    files_read("in", out="shard")
    min((tmp_path / "shard/.state/results").iterdir()).write_text("")
    assert "are damaged; run it again" in run("batch", "--merge", "shard", "-o", out, status=1).said
    assert files_read("in", out="shard") == 4
    run("batch", "--merge", "shard", "-o", out)
    assert results(out) == WHOLE


def test_a_subset_keeps_what_is_known_of_the_other_files(archive, out):
    files_read("in")
    assert files_read("--files-from=-", stdin="in/d1/a/x\n") == 0
    assert set(results(out)) == {"host=a/cycles.folded"}
    run("batch", "--merge", out, "-o", "merged")
    assert summary(out.parent / "merged") == summary(out)
    assert files_read("in", "--layout={day}/{host}/y") == 0
    assert files_read("in") == 0 and results(out) == WHOLE
    assert files_read("--files-from=-", stdin="d1/b/x\n", cwd=archive, out=out) == 0
    assert files_read("in") == 0

    (archive / "d1/b/x").unlink()
    write(archive, {"d2/a/y": "main;h 40\n"})
    files_read("--files-from=-", stdin="in/d1/a/x\n")
    assert [path for path, in ask_catalogue(out, "SELECT path FROM files, parts WHERE file = id ORDER BY 1")] == [
        "in/d1/a/x", "in/d2/b/x"]


def overwrite_a_byte(path):
    before = path.stat()
    path.write_bytes(b"#" + path.read_bytes()[1:])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("job", [["in", *BY_HOST], ["--merge", "shard"]], ids=["walk", "merge"])
def test_a_damaged_output_is_written_again(job, out):
    files_read("in", out="shard")
    run("batch", *job, "-o", out)
    whole = stamps(out)
    run("batch", *job, "-o", out)
    assert stamps(out) == whole
    for name in "host=b/faults.folded", "ledger.jsonl", ".state/checksums.tsv":
        for damage in os.unlink, lambda path: path.write_text(""), overwrite_a_byte:
            damage(out / name)
            assert "0 read now" in run("batch", *job, "-o", out).said
            assert tree(out) == whole[0]


@pytest.mark.parametrize("first, second, read", [
    ("--no-comm --hide=f --hide=g --kernel", "--kern --hide g --no-comm --hide=f --hide=g", 0),
    ("--weight=time --weight=samples --include-tid --no-include-tid", "--weight=samples", 0),
    ("--skip-after=f --skip-after=g", "--skip-after=g --skip-after=f", 0),
    ("--symfs=in --debug-dir=in/d1", "--debug-dir=./in//d1/ --symfs=in/", 0),
    ("--rename=f=g --no-comm --rename=g=h", "--no-comm --rename=f=g --rename=g=h", 0),
    ("--rename=f=g --rename=g=h", "--rename=g=h --rename=f=g", 5),
    ("--rename=f=ff", "--rename=f=ff --rename=f=ff", 5),
    ("--debug-dir=in/d1 --debug-dir=in/d2", "--debug-dir=in/d2 --debug-dir=in/d1", 5),
    ("--include-tid --no-include-tid", "--no-include-tid --include-tid", 5),
    ("--weight=period --weight=samples", "--weight=samples --weight=period", 5),
    ("--hide=./f", "--hide=f", 5),
])
def test_the_order_of_options_counts_only_where_it_has_a_meaning(first, second, read):
    files_read("in", *first.split())
    assert files_read("in", *second.split()) == read


def test_shards_may_have_their_options_in_another_order(out):
    files_read("in", "--no-comm", "--hide=main", "--shard=0/2", out="a")
    files_read("in", "--hide=main", "--no-comm", "--shard=1/2", out="b")
    run("batch", "--merge", "a", "b", "--no-comm", "--hide=main", "-o", out)
    assert results(out)["host=a/cycles.folded"] == {"f": 1}


def test_any_spelling_of_the_archive_finds_the_stored_results(archive, out, tmp_path):
    files_read("in")
    os.symlink("in", "link")
    for spelling in "./in", "in/", "in//", "in/d1/..", "link", archive, "in":
        assert files_read(spelling) == 0 and results(out) == WHOLE
    os.mkdir("moved")
    for name in "in", "out":
        os.rename(name, f"moved/{name}")
    assert files_read("in", cwd=tmp_path / "moved") == 0


def test_files_of_two_archives_with_one_name_size_and_time_stay_apart(out, tmp_path):
    for folder, leaf in ("one", "f"), ("two", "g"):
        os.utime(write(tmp_path / folder, {"d/a/x": sample(leaf)}) / "d/a/x", (1, 1))
        assert files_read(folder) == 1 and results(out) == {"host=a/cycles.folded": {f"app;{leaf}": 1}}


def test_a_slip_leaves_a_folder_of_format_1_as_it_is(out):
    shutil.copytree(ROOT / "tests/stored/batch-1/out", out)
    (out / ".state/scratch").mkdir(exist_ok=True)
    assert_refused(out, "outside the layout", "in", "--layout={host}/*")
