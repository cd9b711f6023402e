"""The Spark job, with an executor killed on the way. scripts/test-spark runs this."""
import os
import subprocess

from archives import BY_HOST, make_archive, results, summary, tree, write
from program import RELEASE, ROOT, run, sample

# The first task to finish folding kills the JVM that runs it.
WRAPPER = """#!/bin/sh
{binary} "$@"
status=$?
if mkdir {mark} 2>/dev/null; then
    pid=$PPID
    while [ "$(cat /proc/$pid/comm)" != java ]; do pid=$(awk '/^PPid:/ {{ print $2 }}' /proc/$pid/status); done
    grep -q CoarseGrainedExecutorBackend /proc/$pid/cmdline && kill -9 $pid && touch {mark}/done
fi
exit $status
"""


def test_spark_writes_what_one_machine_does(tmp_path):
    want = make_archive(tmp_path / "archive", 10000)
    wrapper = tmp_path / "foldstack"
    wrapper.write_text(WRAPPER.format(binary=RELEASE, mark=tmp_path / "killed"))
    wrapper.chmod(0o755)
    done = subprocess.run(
        ["spark-submit", "--master", "local-cluster[2,1,1024]", "--conf", "spark.ui.enabled=false", "--conf",
         "spark.driver.host=127.0.0.1", ROOT / "scripts/spark_batch.py", "--binary", wrapper, "-o", tmp_path / "out",
         "--partitions=4", tmp_path / "archive", "--", *BY_HOST],
        env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"}, cwd=tmp_path, timeout=600)
    assert done.returncode == 3
    assert (tmp_path / "killed/done").exists()
    assert summary(tmp_path / "out") == want
    run("batch", tmp_path / "archive", *BY_HOST, "-o", tmp_path / "alone", status=3, binary=RELEASE)
    assert (tmp_path / "out/ledger.jsonl").read_bytes() == (tmp_path / "alone/ledger.jsonl").read_bytes()


def test_a_slip_leaves_the_results(tmp_path):
    def submit(*options):
        return subprocess.run(
            ["spark-submit", "--master", "local[1]", "--conf", "spark.ui.enabled=false", "--conf",
             "spark.driver.host=127.0.0.1", ROOT / "scripts/spark_batch.py", "--binary", RELEASE, "-o", "out",
             "--partitions=3", "one", "two", "--", *options], capture_output=True, text=True,
            env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"}, cwd=tmp_path, timeout=600)

    def assert_refused(cause, *options):
        done = submit(*options)
        assert done.returncode == 1 and cause in done.stdout + done.stderr and tree(tmp_path / "out") == before

    write(tmp_path, {"one/a": sample("f"), "one/b": sample("g", event="faults"), "two/c": sample("f")})
    assert submit("--event-filter=cycles").returncode == 0
    assert results(tmp_path / "out") == {"cycles.folded": {"app;f": 2}}
    before = tree(tmp_path / "out")
    assert_refused("no file has the event", "--event-filter=cyles")
    assert_refused("no file counts", "--layout={host}/*")
    write(tmp_path, {"two/c": sample("f").replace("         1 cycles", "cycles")})
    assert_refused("different units", "--strict")
    (tmp_path / "two/c").unlink()
    assert_refused("'two' holds no file")
