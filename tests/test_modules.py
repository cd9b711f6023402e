"""The CMocka programs."""
import subprocess

import pytest
from program import ROOT, command_for

SOURCES = sorted(ROOT.glob("src/**/*_test.c"))


@pytest.mark.parametrize("name", [source.stem for source in SOURCES])
def test_module(name):
    subprocess.run([ROOT / "build/asan" / name], check=True, cwd=ROOT)


@pytest.mark.parametrize("name", [source.stem for source in SOURCES if source.parent.name == "engine"])
@pytest.mark.full
def test_engine_has_no_data_race(name):
    subprocess.run(command_for(ROOT / "build/tsan" / name), check=True, cwd=ROOT)


@pytest.mark.full
def test_neon_equals_the_portable_twin(tmp_path):
    sources = ["tests/arm/neon_twins.c", "tests/support/scan_twins.c", "src/base/scan.c", "src/base/scan_avx2.c",
               "src/base/scan_neon.c"]
    flags = "-std=gnu11 -D_GNU_SOURCE -O2 -Wall -Werror -static -Isrc -Itests -idirafter /usr/include".split()
    subprocess.run(["aarch64-linux-gnu-gcc", *flags, *sources, "-o", tmp_path / "twins"], check=True, cwd=ROOT)
    assert subprocess.run(["qemu-aarch64", tmp_path / "twins"], stdout=subprocess.PIPE).stdout == b"NEON: equal\n"
