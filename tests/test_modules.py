"""The CMocka programs."""
import platform
import subprocess

import pytest
from program import ROOT

SOURCES = sorted(ROOT.glob("src/**/*_test.c"))


@pytest.mark.parametrize("name", [source.stem for source in SOURCES])
def test_module(name):
    subprocess.run([ROOT / "build/asan" / name], check=True, cwd=ROOT)


@pytest.mark.parametrize("name", [source.stem for source in SOURCES if source.parent.name == "engine"])
def test_engine_has_no_data_race(name):
    # Older ThreadSanitizers cannot start under the address randomisation of newer kernels.
    fixed_addresses = ["setarch", platform.machine(), "-R"]
    if subprocess.run([*fixed_addresses, "true"]).returncode:
        fixed_addresses = []
    subprocess.run([*fixed_addresses, ROOT / "build/tsan" / name], check=True, cwd=ROOT)
