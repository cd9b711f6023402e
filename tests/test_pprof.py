import gzip
import json
import re
import subprocess
from collections import Counter

import pytest
from pprof_files import Profile, encode, with_everything
from program import CORPORA, RELEASE, TINY_CHUNKS, fold, run, weights
from test_cut_input import fold_prefixes

ROOT_OF_BINARIES = CORPORA / "perf-data/root"
FORKS = ROOT_OF_BINARIES / "srv/demo/forks"


def as_pprof_reads(raw, has_lines=False):
    """The stacks of each sample type, from the text of `go tool pprof -raw`."""
    samples, locations = re.search(r"(?s)Samples:\n(.*?)\nLocations\n(.*?)Mappings", raw).groups()
    heading, *rows = samples.split("\n")
    frames = {}
    for number, lines in re.findall(r"(?ms)^ *(\d+): 0x\w+ (?:M=\d+ )?(?:\[F\] )?(.*?)(?=^ *\d+: 0x|\Z)", locations):
        calls = re.findall(r"(?m)^ *(.*) (?:\S*/)?(\S*):(\d+):\d+ s=\d+", lines)
        frames[number] = [name.replace(";", ":") + f":{file}:{line}" * has_lines for name, file, line in calls]
    stacks = {kind.partition("/")[0]: Counter() for kind in heading.split()}
    for row in filter(None, (re.fullmatch(r"([-\d ]+): ([\d ]*)", row) for row in rows)):
        stack = ";".join(reversed([frame for number in row[2].split() for frame in frames[number]])) or "[unknown]"
        for kind, value in zip(stacks, row[1].split(), strict=True):
            stacks[kind][stack] += int(value)
    return {kind: +counts for kind, counts in stacks.items()}


@pytest.mark.parametrize("name", ["cpu", "heap", "block"])
@pytest.mark.parametrize("options", [[], ["--srcline"]])
def test_each_sample_type_of_go_is_as_pprof_reads_it(name, options):
    want = as_pprof_reads((CORPORA / f"pprof/{name}.raw.txt").read_text(), has_lines=bool(options))
    data = (CORPORA / f"pprof/{name}.pb.gz").read_bytes()
    assert len(want) >= 2 and all(want.values())
    for kind, stacks in want.items():
        assert weights(fold(data, f"--event-filter={kind}", *options)) == stacks
    assert weights(fold(data, *options)) == list(want.values())[-1]


def test_the_file_can_name_its_default_type():
    profile = Profile(("a", "count"), ("b", "bytes"), ("c", "count"), default="b").sample(["f"], 1, 2, 3)
    done = run(stdin=profile.bytes())
    assert done.stdout == b"f 2\n" and "left out 'a'" in done.said
    assert fold(profile.bytes(), "--all-events", "-q") == "a;f 1\nb;f 2\nc;f 3\n"


def test_two_types_of_one_name_stay_apart():
    profile = Profile(("heap", "count"), ("heap", "bytes")).sample(["f"], 2, 64)
    assert fold(profile.bytes(), "--event-filter=heap") == "f 2\n"
    assert fold(profile.bytes(), "--event-filter=heap/bytes") == "f 64\n"


def test_names_are_kept_and_a_value_of_zero_adds_no_stack():
    profile = Profile().sample(["ns::f(int)", 'a;"b"\n'], 5).sample(["idle"], 0).sample([], 3)
    assert fold(profile.bytes()) == '[unknown] 3\nns::f(int);a:"b"  5\n'


def test_weights_and_counts_of_samples():
    data = with_everything().bytes()
    assert weights(fold(data, "--include=main", "-q", f"--symfs={ROOT_OF_BINARIES}")) == {"main;serve;parse": 20}
    assert run("--include=main", "--weight=samples", stdin=data).stdout == b"main;serve;parse 2\n"
    assert run("--include=main", "--weight=time", stdin=data).stdout == b"main;serve;parse 20000000\n"
    report = json.loads(run("report", "--format=json", stdin=data).stdout)
    assert (report["samples"], report["weight"]) == (3, 30)


def test_labels_serve_filters_and_sort_keys():
    profile = Profile().sample(["f"], 1, comm="app", pid=5, tid=7).sample(["g"], 2, comm="db", pid=6, tid=8)
    assert fold(profile.bytes(), "--only-comm=db") == "g 2\n"
    rows = json.loads(run("report", "-s", "tid,comm", "--format=json", stdin=profile.bytes()).stdout)["rows"]
    assert [(row["tid"], row["comm"], row["weight"]) for row in rows] == [(8, "db", 2), (7, "app", 1)]


def test_frames_are_dropped_and_kept_as_the_file_asks():
    profile = Profile().sample(["main", "malloc", "mmap"], 1).sample(["main", "malloc_big", "mmap"], 2)
    profile.sample(["malloc", "mmap"], 4)
    profile.fields += [(7, profile.string("malloc.*")), (8, profile.string(".*_big"))]
    assert fold(profile.bytes()) == "main 1\nmain;malloc_big;mmap 2\nmalloc;mmap 4\n"


def profile_of_addresses(build_id):
    """The program lies elsewhere than it was linked for, and its code starts at 0x1000 in its file."""
    symbols = subprocess.run(["nm", FORKS], capture_output=True, text=True, check=True).stdout
    name_at = {int(address, 16): name for address, name in re.findall(r"(?m)^(\w+) [tT] (\w+)$", symbols)}
    profile = Profile()
    mapping = profile.mapping("/srv/demo/forks", 0x55550000, 0x1000, build_id)
    addresses = [linked - 0x401000 + 0x55550001 for linked in name_at]
    profile.sample([profile.location(mapping=mapping, address=address) for address in addresses], 9)
    return profile.bytes(), list(name_at.values())


def test_addresses_get_the_names_of_the_recorded_build():
    notes = subprocess.run(["readelf", "-n", FORKS], capture_output=True, text=True, check=True).stdout
    data, names = profile_of_addresses(re.search(r"Build ID: (\w+)", notes)[1])
    assert len(names) > 2
    assert fold(data, f"--symfs={ROOT_OF_BINARIES}") == ";".join(names) + " 9\n"
    assert ";spin:forks.c:14;walk:forks.c:15 9" in fold(data, f"--symfs={ROOT_OF_BINARIES}", "--srcline")

    other = run(f"--symfs={ROOT_OF_BINARIES}", stdin=profile_of_addresses("ab" * 20)[0])
    assert other.stdout.decode() == ";".join(["[forks]"] * len(names)) + " 9\n"
    assert "/srv/demo/forks" in other.said and "warning" in other.said


@pytest.mark.parametrize("name", ["cxx-fp.txt", "node-jit.txt", "jstack-21.txt", "pprof/heap.pb.gz"])
def test_an_export_is_read_back(name, tmp_path):
    run(CORPORA / name, "-o", tmp_path / "a.pb.gz")
    assert run(tmp_path / "a.pb.gz", "--strict").stdout == run(CORPORA / name).stdout
    run(tmp_path / "a.pb.gz", "-o", tmp_path / "b.pb.gz")
    totals = [json.loads(run("report", "--format=json", path).stdout)
              for path in (CORPORA / name, tmp_path / "b.pb.gz")]
    assert len({(total["samples"], total["weight"]) for total in totals}) == 1


def with_fields(*fields):
    profile = Profile().sample(["f"], 1)
    profile.fields += fields
    return profile.bytes()


@pytest.mark.parametrize("data, options, message", [
    (Profile().sample(["f"], -4).bytes(), [], "negative values.*foldstack diff"),
    (Profile().sample(["f"], 1).bytes(), ["--weight=samples"], "needs the sample type 'samples'"),
    (Profile().sample(["f"], 1).bytes(), ["--time=1,2"], "only sums"),
    (Profile(("space", "bytes")).sample(["f"], 1).bytes(), ["--weight=time"], "no time"),
    (Profile(("wall", "seconds")).sample(["f"], 2**62).bytes(), ["--weight=time"], "limit of 64 bits"),
    (Profile().sample([77], 1).bytes(), [], r"at byte \d+: .* a location that the file lacks"),
    (Profile().sample(["f"], 1, 2).bytes(), [], r"at byte \d+: .* one value for each sample type"),
    (Profile().sample(["f"] * 65537, 1).bytes(), [], "deeper than the limit"),
    (Profile(*((f"t{number}", "") for number in range(257))).bytes(), [], "limit of 256"),
    (with_fields((4, [(1, 2), (4, [(1, 9)])]), (2, [(1, 2), (2, 1)])), [], "a function that the file lacks"),
    (with_fields((2, [(1, 1), (2, 1), (3, [(1, 99)])])), [], "a string that the file lacks"),
    (with_fields() + b"\x12" + encode([(1, 2**62)])[1:], [], rf"at byte {len(with_fields())}: .* cut short"),
    (with_fields() * 2, [], "joined with cat"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_refusals(data, options, message):
    for tuning in ([], TINY_CHUNKS):
        done = run(*options, *tuning, stdin=data, status=1)
        assert re.search(message, done.said) and not done.stdout


@pytest.mark.full
@pytest.mark.parametrize("unpack", [bytes, gzip.decompress])
def test_a_profile_of_go_that_is_cut_anywhere_never_passes(unpack, tmp_path):
    verdicts, stacks = fold_prefixes(unpack((CORPORA / "pprof/block.pb.gz").read_bytes()), tmp_path)
    for verdict, found in zip(verdicts, stacks):
        assert found <= stacks[-1]
        assert verdict["status"] != "ok" or found == stacks[-1] or not verdict["bytes"], verdict


@pytest.mark.full
def test_an_endless_profile_is_refused(tmp_path):
    (tmp_path / "start").write_bytes(with_fields())
    done = subprocess.run(f"cat start /dev/zero | {RELEASE}", shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "") and "smaller than 2 GiB" in done.stderr
