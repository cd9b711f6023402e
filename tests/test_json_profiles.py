""".cpuprofile, speedscope and Spring Boot's JSON: what counts, under which names, and what is refused."""
import codecs
import gzip
import json
from collections import Counter

import pytest
from json_files import cpuprofile, evented, java_frame, java_thread, node, sampled, speedscope, spring, text
from program import CORPORA, fold, run, weights

MAIN = "(anonymous) app.js:1"
COUNTS = {f"{MAIN};work": 2, f"{MAIN};a:b": 1, f"{MAIN};a:b;work": 1, "(idle)": 1, "[unknown]": 1}
DOCUMENTS = {"cpuprofile": cpuprofile(), "speedscope": speedscope(sampled(unit="seconds"), evented(name="two")),
             "spring": spring()}
each_format = pytest.mark.parametrize("document", DOCUMENTS.values(), ids=DOCUMENTS)


def folded(document, *options):
    return dict(weights(run("--strict", *options, stdin=text(document)).stdout))


def refusal(data, *options):
    done = run(*options, stdin=data if isinstance(data, bytes) else text(data), status=1)
    assert not done.stdout
    return done.said


def test_each_sample_of_a_cpuprofile_counts_and_hit_counts_do_not():
    assert folded(cpuprofile()) == COUNTS
    assert folded({"id": 3, "result": {"profile": cpuprofile()}}) == COUNTS


def test_a_sample_lasts_until_the_next_and_the_last_until_the_end():
    assert folded(cpuprofile(), "--weight=time") == {
        f"{MAIN};work": 50000, f"{MAIN};a:b": 20000, "(idle)": 80000, "[unknown]": 160000, f"{MAIN};a:b;work": 590000}


def test_a_negative_delta_puts_its_sample_before_the_one_above():
    late = cpuprofile(samples=[4, 15, 2], timeDeltas=[100, 50, -20.5], endTime=5000160)
    assert fold(text(late), "--weight=time", "--time-order") == f"{MAIN};work 29500\n(idle) 20500\n{MAIN};a:b 10000\n"


@pytest.mark.parametrize("span", ["5.00011,5.00017", "+0.00001,+0.00007"])
def test_times_of_a_cpuprofile(span):
    assert folded(cpuprofile(), "--time", span) == {f"{MAIN};a:b": 1, f"{MAIN};work": 1}


def test_the_runs_of_a_cpuprofile_lie_between_its_idle_samples():
    samples = [2] * 10 + [4] * 30 + [2] * 10 + [15] * 5 + [2] * 10
    done = run("runs", "--format=json", stdin=text(cpuprofile(samples=samples, timeDeltas=[1000] * len(samples))))
    assert [(part["start"], part["samples"], part["stack"]) for part in json.loads(done.stdout)["inputs"][0]["runs"]] \
        == [(5.011, 30, f"{MAIN};work"), (5.051, 5, f"{MAIN};a:b")]
    assert not done.said
    as_perf = run("runs", "--format=perf", stdin=text(cpuprofile(samples=samples, timeDeltas=[1000] * len(samples))))
    assert fold(as_perf.stdout, "--raw-names") == f"[unknown];{MAIN};a:b 5\n[unknown];{MAIN};work 30\n"


def test_a_pause_in_a_cpuprofile_is_no_burst():
    samples = [4, 15] * 500 + [2] * 200 + [4, 15] * 500
    assert b"no bursts" in run("bursts", stdin=text(cpuprofile(samples=samples, timeDeltas=[1000] * 2200))).stdout


def test_a_cpuprofile_without_deltas_has_only_an_order():
    document = cpuprofile(timeDeltas=None, samples=[4, 2, 4])
    assert fold(text(document), "--time-order") == f"{MAIN};work 1\n(idle) 1\n{MAIN};work 1\n"
    assert "has no timeDeltas" in refusal(document, "--weight=time")
    assert "has no timeDeltas" in refusal(document, "--time=+1,")


def test_lists_of_different_lengths_warn_and_have_no_times():
    document = cpuprofile(timeDeltas=[1])
    assert "differ in number" in run(stdin=text(document)).said
    assert "differ in number" in refusal(document, "--weight=time")


@pytest.mark.parametrize("frame, options, name", [
    (node(2, "", url=""), [], "(anonymous)"),
    (node(2, "", url="node:fs", line=8), [], "(anonymous) node:fs:9"),
    (node(2, "", url="https://example.org/shop/", line=-1), [], "(anonymous) shop:0"),
    (node(2, "f", line=8), ["--srcline"], "f:app.js:9"),
    (node(2, "f", url="file:///my%20app/%C3%a9%2"), ["--srcline", "--full-source-path"], "f:/my app/é%2:1"),
    (node(2, "f", line=-1), ["--srcline"], "f"),
    (node(2, 'get "x"(a)}\n\\é\U0001f525\ud83d'), [], 'get "x"(a)} \\é\U0001f525\ufffd'),
])
def test_names_of_a_cpuprofile(frame, options, name):
    assert folded({"nodes": [node(1, "(root)", 2), frame], "samples": [2]}, *options) == {name: 1}


def test_nodes_may_have_any_ids_and_order_and_name_their_parent():
    nodes = [{**node(-5, "leaf"), "parent": 2**62}, node(0, "(root)", 2**62, 77), node(2**62, "main")]
    assert folded({"samples": [-5, 2**62, -5], "nodes": nodes}) == {"main;leaf": 2, "main": 1}


@pytest.mark.parametrize("nodes, message", [
    ([node(1, "(root)"), node(2, "a", 3), node(3, "b", 2)], "the nodes form a cycle"),
    ([node(2, "a", 2)], "node 2 is its own caller"),
    ([node(1, "(root)", 2, 3), node(2, "a", 3), node(3, "b")], "node 3 has a second caller"),
    ([node(1, "(root)", 2), node(2, "a"), node(2, "b")], "second node has the id 2"),
    ([node(1, "(root)"), node(2, "a")], "node 2 is a second root"),
    ([node(1, "(root)", 2)], "node 2 is used, but is not among the nodes"),
    ([node(1, "(root)"), {**node(2, "a"), "parent": 9}], "node 9 is used, but is not among the nodes"),
    ([node(1, "(root)", 2), {"id": 2}], "node has no callFrame"),
    ([node(1, "(root)", 2.5)], "expected a whole number"),
])
def test_nodes_that_are_no_tree_are_refused(nodes, message):
    assert message in refusal({"nodes": nodes, "samples": [2]})


def test_hit_counts_alone_are_refused():
    assert "no list of samples" in refusal(cpuprofile(samples=None))


@pytest.mark.full
def test_a_chain_of_nodes_may_be_as_long_as_a_stack():
    def chain(depth):
        return {"nodes": [node(0, "(root)", 1), *(node(n, "f", n + 1) for n in range(1, depth + 1))],
                "samples": [depth] * 100000, "timeDeltas": [1] * 100000}

    assert folded(chain(65536), "--weight=time") == {";".join(["f"] * 65536): 99999000}
    assert "limit of 65536 frames" in refusal(chain(65537))


@pytest.mark.parametrize("unit, weight, want", [
    ("none", 7, 7), ("none", 2**64 - 1, 2**64 - 1), ("bytes", 1e3, 1000), ("none", 0, 0), ("nanoseconds", 2.5, 3),
    ("microseconds", 1.5, 1500), ("milliseconds", 1e-3, 1000), ("seconds", 0.009999999999999998, 10**7),
])
def test_speedscope_times_become_nanoseconds(unit, weight, want):
    assert folded(speedscope(sampled([[0, 1]], [weight], unit))) == {"main;f": want}


def test_fractions_add_up_before_they_are_rounded():
    assert folded(speedscope(sampled([[0]] * 5, [0.4] * 5))) == {"main": 2}


def test_events_weigh_the_time_between_them():
    assert folded(speedscope(evented())) == {"main": 2000000, "main;f": 2500000, "main;g": 2500000, "f": 1000000}
    assert folded(speedscope(evented()), "--time=+0.003,0.009") == {"main;g": 2500000, "main": 1000000}
    assert fold(text(speedscope(evented("O0@-5 O1@-4 C1@-1 C0@1", "none"))), "--time-order") == (
        "main 1\nmain;f 3\nmain 2\n")


def test_several_profiles_have_their_names_as_roots():
    document = speedscope(sampled([[0], []], [1, 2], name="a;1"), sampled([[0]], [4], name="b"))
    assert folded(document) == {"a:1;main": 1, "a:1": 2, "b;main": 4}
    assert folded(document, "--no-comm", "--srcline") == {"main:app.py:3": 5, "[unknown]": 2}
    assert folded(document, "--only-comm=^b") == {"b;main": 4}
    assert folded(document, "--weight=samples") == {"a:1;main": 1, "a:1": 1, "b;main": 1}
    assert folded({**document, "exporter": "foldstack"}) == {"main": 5, "[unknown]": 2}


def test_each_kind_of_unit_is_an_event():
    document = speedscope(*(sampled([[0]], [2], unit) for unit in ("bytes", "seconds", "none", "milliseconds")))
    assert folded(document, "--all-events") == {"bytes;one;main": 2, "time;one;main": 2002000000, "count;one;main": 2}
    assert "left out 'time' (2 samples), 'count'" in run(stdin=text(document)).said


@pytest.mark.parametrize("profile, options, message", [
    (sampled([[3]], [1]), [], "a stack has frame 3, but there are only 3"),
    (sampled([[-1]], [1]), [], "there is no frame -1"),
    (sampled([[0]], [1, 2]), [], "1 samples but 2 weights"),
    (sampled([[0]], [-1]), [], "sample 1 of profile 1 has a negative weight"),
    (sampled([[0]], [2**64]), [], "limit of 64 bits"),
    (sampled([[0]], [1e300], "seconds"), [], "limit of 64 bits"),
    (sampled([[0], [1]], [2**63] * 2), [], "sum of weights passes the limit"),
    (sampled(unit="hours"), [], "unit 'hours' is none of speedscope's"),
    ({**sampled(), "type": "evented"}, [], "must have events"),
    ({**sampled(), "weights": None}, [], "must have samples and weights"),
    (evented("O0@1 O1@2 C0@3"), [], "not the innermost open one"),
    (evented("C0@1"), [], "not the innermost open one"),
    (evented("O0@2 C0@1"), [], "event 2 of profile 1 is earlier"),
    (evented(), ["--weight=samples"], "needs single samples"),
    (sampled(), ["--weight=time"], "unit is not one of time"),
    (sampled(unit="seconds"), ["--time=+0,+1"], "only evented ones"),
])
def test_speedscope_refusals(profile, options, message):
    assert message in refusal(speedscope(profile), *options)


def test_frames_that_are_never_closed_are_a_loss():
    done = run(stdin=text(speedscope(evented("O0@1 O1@3", "none"))), status=3)
    assert (done.stdout, "still open" in done.said) == (b"main 2\n", True)


@pytest.mark.parametrize("name, options", [
    ("cxx-fp.txt", []), ("node-jit.txt", ["--all", "--time-order"]), ("two-events.txt", ["--all-events"]),
    ("jstack-jcmd-17.txt", ["--states=all", "--time-order"]), ("stall.txt.gz", ["--tid", "--time-order"]),
    ("../tests/cases/folded-nul-in-frame.txt", []), ("../tests/cases/folded-count-without-stack.txt", []),
    ("json/py-spy.speedscope.json", ["--srcline"]),
])
def test_an_export_reads_back_to_the_same_bytes(name, options):
    exported = run(CORPORA / name, *options, "--format=speedscope").stdout
    plain = [option for option in options if option != "--time-order"]
    assert run("--strict", stdin=exported).stdout == run(CORPORA / name, *plain).stdout


def test_an_export_keeps_odd_names_weights_and_its_unit(tmp_path):
    odd = f' a ;;"\\\t\r\x7fé\U0001f525 0\nb {2**63 + 1}\nw-17;w-17 1\n'.encode()
    exported = run("--format=speedscope", stdin=odd).stdout
    assert run(stdin=exported).stdout == odd
    assert run("--strip-ids", stdin=exported).stdout == run("--strip-ids", stdin=odd).stdout
    run(CORPORA / "c-fp.txt", "-o", tmp_path / "cpu.speedscope.json")
    run("diff", "--strict", CORPORA / "c-fp.txt", tmp_path / "cpu.speedscope.json")


def test_spring_threads_count_as_in_any_dump():
    assert folded(spring()) == folded(spring()["threads"]) == {"exec;a.A.run;a.A.work": 1}
    assert folded(spring(), "--input-format=jstack", "--states=all", "--srcline", "--include-tid") == {
        "exec-1;RUNNABLE;a.A.run:A.java:7;a.A.work:A.java:12": 1, "exec-2;BLOCKED;a.A.run:A.java:7": 1,
        "io;WAITING;a.A.run:A.java:7;a.Native.recv": 1}


def test_spring_names_keep_parentheses_and_lambdas():
    frames = [java_frame("a.A$$Lambda/0x01.run", -1), java_frame("a.Kt.adds (twice)")]
    assert folded([java_thread("t", "RUNNABLE", *frames)]) == {"t;a.A$$Lambda/0x01.run;a.Kt.adds (twice)": 1}


def test_the_recorded_spring_dump_has_each_thread_that_python_finds():
    path = CORPORA / "json/spring.json"
    want = Counter(";".join(f"{frame['className']}.{frame['methodName']}" for frame in thread["stackTrace"][::-1])
                   for thread in json.loads(path.read_bytes())["threads"] if thread["stackTrace"])
    got = weights(run(path, "--states=all", "--no-include-tname", "--hide=^[A-Z_]+$").stdout)
    assert got == want


def reversed_keys(value):
    if isinstance(value, dict):
        return {key: reversed_keys(value[key]) for key in reversed(value)}
    return list(map(reversed_keys, value)) if isinstance(value, list) else value


@each_format
def test_the_form_of_the_text_makes_no_difference(document):
    pretty = text(document, indent=2, separators=(" , ", " : ")).replace(b"\n", b"\r\n")
    want = run(stdin=text(document)).stdout
    for data in (text(document, sort_keys=True), text(reversed_keys(document)), codecs.BOM_UTF8 + pretty,
                 gzip.compress(pretty.decode().encode("utf-16")), text(document).replace(b"ame", b"\\u0061me"),
                 text({"new": [{"nodes": [1.5e-3, None, True, "]"]}, {}, []], **document})):
        assert run("--strict", stdin=data).stdout == want


@each_format
def test_documents_add_up_and_other_text_gets_a_warning(document):
    data = text(document)
    once = weights(run(stdin=data).stdout)
    assert weights(run("--strict", stdin=data * 2 + b"\n" + codecs.BOM_UTF8 + data).stdout) == once + once + once
    done = run(stdin=b"[me@box ~]$ cat x\n" + data + b'\n{"status": 503}' + data + b"[me@box ~]$ ")
    assert weights(done.stdout) == once + once
    assert done.said.count("line not understood") == 2 and ":3: JSON of another kind" in done.said


@pytest.mark.full
def test_a_first_list_that_fills_the_head_is_recognised():
    many = 600000
    assert folded({"samples": [4] * many, "nodes": cpuprofile()["nodes"]}) == {f"{MAIN};work": many}
    assert folded(reversed_keys(speedscope(sampled([[0]] * many, [1] * many)))) == {"main": many}
    assert "it is not a .cpuprofile" in refusal({"samples": [4] * many})


def test_a_cut_keeps_the_samples_that_are_whole():
    data = text(cpuprofile())
    cut = data.index(b"4,15,4") + len("4,1")
    for end in (b"", b"\n"):
        done = run(stdin=data[:cut] + end, status=3)
        assert weights(done.stdout) == {f"{MAIN};work": 1} and f"cut short at offset {cut + len(end)}" in done.said
    assert "cut short at offset 300, before any sample" in refusal(data[:300])
    assert weights(run("--weight=time", stdin=data[:-8], status=3).stdout) == {
        f"{MAIN};work": 50000, f"{MAIN};a:b": 20000}


def test_damage_is_told_with_its_line_and_offset():
    data = text(cpuprofile(), indent=1)
    at = data.rindex(b'"a;b"') + 2
    line = data[:at].count(b"\n") + 1
    said = refusal(data[:at] + b"\n" + data[at:])
    assert f":{line}: JSON is damaged" in said and f"at offset {at}" in said
    assert "a second 'samples'" in refusal(text(cpuprofile())[:-1] + b',"samples":[2]}')


@each_format
def test_nesting_has_a_limit(document):
    def nested(depth):
        return text(document)[:-1] + b',"more":' + b"[" * depth + b"]" * depth + b"}"

    run("--strict", stdin=nested(1023))
    assert "limit of 1024 levels" in refusal(nested(1024))


@pytest.mark.parametrize("document, name", [
    ({"otherData": {}, "traceEvents": []}, "a Chrome trace"),
    ([{"name": "a", "ph": "B", "ts": 0}], "a Chrome trace"),
    ({"head": {"functionName": "(root)"}, "samples": [1]}, "a .cpuprofile of the old, nested kind"),
    ({"head": {"callFrame": {}, "selfSize": 0}, "samples": []}, "a V8 heap profile"),
    ({"snapshot": {"meta": {"node_fields": []}}, "nodes": [1]}, "a V8 heap snapshot"),
    ({"code": [{"name": "f", "tm": 5}], "ticks": []}, "the JSON of node --prof-process"),
    ({"meta": {"preprocessedProfileVersion": 49}, "threads": []}, "a profile of Firefox or samply"),
    ({"version": 1, "recording": {"discontinuities": []}}, "a Safari timeline"),
    ({"samples": 7, "missed_samples": 0}, "the JSON of stackprof"),
    ({"duration": 1, "root_frame": {}}, "the JSON of pyinstrument"),
    ({"program": "a", "rts_arguments": []}, "the JSON of GHC's profiler"),
])
def test_known_json_is_refused_by_name(document, name):
    assert f"it is {name}, which foldstack does not read; " in refusal(text(document, indent=1))


@pytest.mark.parametrize("document", [{"nodes": [{"id": 1}], "samples": [1]}, {"threads": [{"threadName": "a"}]},
                                      {"profiles": [{"name": "default"}]}])
def test_other_json_is_no_profile(document):
    assert "no profile that foldstack knows" in refusal(document)
