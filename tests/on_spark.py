"""The Spark job, with an executor killed on the way. scripts/test-spark runs this."""
import os
import shutil
import subprocess

from archives import BY_HOST, make_archive, results, summary, tree, write
from program import RELEASE, ROOT, run, sample, weights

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


def submit(place, *arguments):
    return subprocess.run(
        ["spark-submit", "--master", "local[1]", "--conf", "spark.ui.enabled=false", "--conf",
         "spark.driver.host=127.0.0.1", ROOT / "scripts/spark_batch.py", "--binary", RELEASE, "-o", "out", *arguments],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=place, timeout=600,
        env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"})


def test_a_later_job_reads_only_what_is_new_and_keeps_the_rest(tmp_path):
    """The first finds the folder of an earlier script, which had no state."""
    write(tmp_path, {"out/.spark/lock": "", "out/host=old/cycles.folded": "f 1\n"})
    write(tmp_path / "in", {f"d{day}/web{host}/x": sample("f") for day in range(3) for host in range(700)})
    assert "in 3 shards" in submit(tmp_path, "in", "--", *BY_HOST, "--keep").stdout
    assert len(results(tmp_path / "out")) == 700
    shutil.rmtree(tmp_path / "in/d0")
    shutil.rmtree(tmp_path / "in/d1")
    unchanged = (tmp_path / "in/d2/web0/x").stat()
    write(tmp_path / "in", {"d3/web0/x": sample("new"), "d2/web0/x": sample("g")})
    os.utime(tmp_path / "in/d2/web0/x", ns=(0, unchanged.st_mtime_ns))  # so it would show if it were read again
    assert "in 1 shard" in submit(tmp_path, "in", "--", *BY_HOST, "--forget", "day=d0").stdout
    assert weights(run(tmp_path / "out", binary=RELEASE).stdout) == {"app;f": 1400, "app;new": 1}


def test_a_slip_leaves_the_results(tmp_path):
    job = ["--partitions=3", "one", "two", "--"]

    def assert_refused(cause, *options):
        done = submit(tmp_path, *job, *options)
        assert done.returncode == 1 and cause in done.stdout
        assert {name: tree(tmp_path / "out").get(name) for name in before} == before

    write(tmp_path, {"one/a": sample("f"), "one/b": sample("g", event="faults"), "two/c": sample("f")})
    assert submit(tmp_path, *job, "--event-filter=cycles").returncode == 0
    assert results(tmp_path / "out") == {"cycles.folded": {"app;f": 2}}
    before = tree(tmp_path / "out")
    assert_refused("no file has the event", "--event-filter=cyles")
    assert_refused("no file counts", "--layout={host}/*")
    write(tmp_path, {"one/a": sample("f", period=5), "two/c": sample("f").replace("         1 cycles", "cycles")})
    assert_refused("different units", "--strict")
    (tmp_path / "two/c").unlink()
    assert_refused(f"'{tmp_path / 'two'}' holds no file")
