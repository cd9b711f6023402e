"""Past a limit, an input that never ends is refused in little time and memory."""
import subprocess

import pytest
from program import RELEASE, sample

PERF = sample("f") + sample()[:-1]
DUMP = 'Full thread dump OpenJDK:\n\n"main" #1 prio=5 runnable\n'
JSON = '{"threadDump": {"threads": [\n{\n"name": "main", "stack": [\n'
LOCKSTAT = ("Count indv cuml rcnt nsec Hottest CPU+PIL Caller\n 6 50% 100% 0.00 1500 cpu[1] f\n"
            " nsec ------ Time Distribution ------ count Stack\n")
NODES = '{"nodes": [{"callFrame": {"functionName": "f"}, "more": '
PROFILE = '{"shared": {"frames": []}, "profiles": [{'
SPRING = '{"threads": [{"threadState": "RUNNABLE", "stackTrace": ['
MAP, DTRACE = "@[\n    f+1\n]: 1\n@[\n", "  a`f\n  1\n"
LONG, HALF = "f" * 5000, 2 ** 63
LINE, SAMPLE = "line is longer than the limit of 16 MiB", "sample is larger than the limit of 64 MiB"
DEPTH, SUM = "stack is deeper than the limit of 65536 frames", "sum of weights passes the limit of 64 bits"


@pytest.mark.parametrize("packing", ["cat", "zstd -1"])
@pytest.mark.parametrize("start, repeated, message", [
    pytest.param(PERF, "x", f":5: {LINE}", id="perf line"),
    pytest.param(PERF, f"\t{1:16} f (/a)\n", f":4: {DEPTH}", id="perf depth"),
    pytest.param(PERF, f"\t{1:16} {LONG} (/a)\n", f":4: {SAMPLE}", id="perf sample"),
    pytest.param("", sample("f", period=HALF), SUM, id="perf sum"),
    pytest.param(DUMP, "x", f":4: {LINE}", id="dump line"),
    pytest.param(DUMP, "\tat A.f(A.java:1)\n", f":3: {DEPTH}", id="dump depth"),
    pytest.param(DUMP, f"\tat A.{LONG}(A.java:1)\n", f":3: {SAMPLE}", id="dump sample"),
    pytest.param(JSON, f'"A.{LONG}",\n', f":2: {SAMPLE}", id="JSON sample"),
    pytest.param(JSON, '"A.f(A.java:1)",\n', f":2: {DEPTH}", id="JSON depth"),
    pytest.param(LOCKSTAT, "x", f":4: {LINE}", id="lockstat line"),
    pytest.param(LOCKSTAT, "   f\n", f":2: {DEPTH}", id="lockstat depth"),
    pytest.param(LOCKSTAT, f"   {LONG}\n", f":2: {SAMPLE}", id="lockstat sample"),
    pytest.param(LOCKSTAT, f" {HALF} 50% 100% 0.00 1500 cpu[1] f\n", SUM, id="lockstat sum"),
    pytest.param(NODES + '"', "x", "longer than the limit of 64 MiB", id="JSON string"),
    pytest.param(NODES, "1", "longer than the limit of 64 MiB", id="JSON number"),
    pytest.param(NODES, "[", "limit of 1024 levels", id="JSON nesting"),
    pytest.param(PROFILE + '"samples": [[', "0,", DEPTH, id="speedscope depth"),
    pytest.param(PROFILE + '"events": [', '{"type": "O", "frame": 0, "at": 1},', DEPTH, id="evented depth"),
    pytest.param(SPRING, '{"methodName": "f"},', DEPTH, id="Spring depth"),
    pytest.param(SPRING, f'{{"methodName": "{LONG}"}},', SAMPLE, id="Spring sample"),
    pytest.param(MAP, "    f+1\n", f":4: {DEPTH}", id="bpftrace depth"),
    pytest.param("", f"@[\n    f+1\n]: {HALF}\n", SUM, id="bpftrace sum"),
    pytest.param(DTRACE, "  a`f\n", f":3: {DEPTH}", id="DTrace depth"),
    pytest.param(DTRACE, f"  a`{LONG}\n", f":3: {SAMPLE}", id="DTrace sample"),
    pytest.param("", "web | @[\nweb |     f+1\nweb | ]: 1\n", "limit of 64 MiB", id="logged stacks"),
    pytest.param("TID 1:\n#0  0x1 f\n", f"    {LONG}\n", f":1: {SAMPLE}", id="backtrace sample"),
    pytest.param("goroutine 1 [running]:\n", "main.f()\n", f":1: {DEPTH}", id="goroutine depth"),
    pytest.param("", f"{HALF} @ 0x1\n#\t0x1\tmain.f+0x1\tm.go:1\n", SUM, id="goroutine sum"),
    pytest.param('3XMTHREADINFO "a" state:R\n', "4XESTACKTRACE at A.f(A:1)\n", f":1: {DEPTH}", id="javacore depth"),
    pytest.param("a;b 1\n", "x", f":2: {LINE}", id="folded line"),
    pytest.param("a;b 1\n", "f;" * 65536 + "f 1\n", f":2: {DEPTH}", id="folded depth"),
    pytest.param("", f"a;b {HALF}\n", SUM, id="folded sum"),
])
def test_an_endless_input_is_refused(start, repeated, message, packing, tmp_path):
    (tmp_path / "start").write_text(start)
    (tmp_path / "more").write_text(repeated * (2 ** 22 // len(repeated)))
    endless = f"(cat start; while cat more; do :; done) | {packing}"
    done = subprocess.run(f"{endless} | (ulimit -v 1200000; timeout 20 {RELEASE} -j2)", shell=True, cwd=tmp_path,
                          capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
