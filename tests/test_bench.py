"""The benchmark runs, and does not trust a wrong output. No time is asserted."""
import os
import subprocess

from program import ROOT


def bench(folder, *arguments):
    return subprocess.run([ROOT / "bench/run.py", "--size=1", "--rounds=1", "--folder", folder, *arguments], text=True,
                          capture_output=True, env={**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"})


def test_a_peer_that_loses_samples_gets_no_time(tmp_path):
    peer = tmp_path / "inferno-collapse-perf"
    peer.write_text("#!/bin/sh\necho 'a 1'\n")
    peer.chmod(0o755)
    done = bench(tmp_path, "perf")
    assert done.returncode == 0, done.stderr
    assert "MB/s" in done.stdout
    assert "inferno-collapse-perf: not timed" in done.stdout
