"""Source lines from binaries that are built here. The program prints samples of itself, as perf would."""
import json
import random
import re
import shutil
import subprocess

import pytest
from program import ENVIRONMENT, run

SOURCE = r"""#include <stdio.h>

extern char __executable_start[];
static void *returns[2];
__attribute__((noinline)) void note(int i) { returns[i] = __builtin_return_address(0); }
static inline __attribute__((always_inline)) void helper(void)
{
    note(0); /* 8 */
    __asm__ volatile("nop");
}
__attribute__((noinline)) void work(void)
{
    helper(); /* 13 */
    returns[1] = __builtin_return_address(0);
}
int main(int argc, char **argv)
{
    work(); /* 18 */
    char *leaf = (char *)returns[0] - 1, *caller = returns[1], *base = argc > 1 ? __executable_start : 0;
    printf("app    12 1.000000: ev: \n");
    printf("\t%16lx work+0x%lx (%s)\n", leaf - base, leaf - (char *)work, argv[0]);
    printf("\t%16lx main+0x%lx (%s)\n\n", caller - base, caller - (char *)main, argv[0]);
}
"""
WITH_LINES = b"app;main:app.c:18;work:app.c:8 1\n"
WITHOUT_LINES = b"app;main;work 1\n"


def build(folder, compiler="gcc", flags="", source=SOURCE):
    """Returns a sample with offsets in the file, and one with run-time addresses."""
    (folder / "app.c").write_text(source)
    subprocess.run([compiler, "-g", "-O2", *flags.split(), "app.c", "-o", "app"], cwd=folder, check=True)
    return [subprocess.check_output([folder / "app", *arguments]) for arguments in (["offsets"], [])]


def lines(text, folder, *arguments, strict=("--strict",)):
    return run("--srcline", *strict, *arguments, stdin=text, env={**ENVIRONMENT, "HOME": str(folder)})


def detach(folder, target, *options):
    target.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["objcopy", "--only-keep-debug", folder / "app", target], check=True)
    subprocess.run(["objcopy", "--strip-all", *options, folder / "app"], check=True)


@pytest.mark.parametrize("compiler, flags", [("gcc", ""), ("gcc", "-gdwarf-4 -gz -no-pie"), ("gcc", "-gsplit-dwarf"),
                                             *(pytest.param("clang", flags, marks=pytest.mark.full)
                                               for flags in ("", "-gdwarf-4 -no-pie -fno-pie"))])
def test_lines_and_inlined_calls(compiler, flags, tmp_path):
    for text in build(tmp_path, compiler, flags):
        assert lines(text, tmp_path).stdout == WITH_LINES
        assert run("--inline", stdin=text).stdout == b"app;main;work;helper_[i] 1\n"
        assert run("--context", stdin=text).stdout == b"app;main;work;helper:app.c:8_[i] 1\n"
        assert lines(text, tmp_path, "--inline").stdout == b"app;main:app.c:18;work:app.c:13;helper:app.c:8_[i] 1\n"
        report = json.loads(run("report", "-ssrcline", "--full-source-path", "--format=json", stdin=text).stdout)
        assert report["rows"][0]["srcline"] == f"{tmp_path}/app.c:8"


@pytest.mark.parametrize("flags", ["", "-Wl,--build-id=none"])
def test_a_debug_link(flags, tmp_path):
    text = build(tmp_path, flags=flags)[0]
    debug_file = tmp_path / ".debug/linked.dbg"
    detach(tmp_path, debug_file, f"--add-gnu-debuglink={debug_file}")
    assert lines(text, tmp_path).stdout == WITH_LINES
    assert lines(re.sub(rb"work\S+", b"[unknown]", text), tmp_path).stdout.endswith(b"[app]:app.c:8 1\n")

    (tmp_path / "other").mkdir()
    build(tmp_path / "other", flags=flags, source="\n" + SOURCE)
    detach(tmp_path / "other", debug_file)
    done = lines(text, tmp_path)
    assert done.stdout == WITHOUT_LINES
    assert done.said.count("has no debug information") == 1


@pytest.mark.parametrize("place, option", [("debug/.build-id/ab/cdef0123456789.debug", "--debug-dir={}/debug"),
                                           ("cache/.build-id/ab/cdef0123456789/debug", "--buildid-dir={}/cache"),
                                           (".debug/.build-id/ab/cdef0123456789/debug", "-q")])
def test_a_debug_file_by_build_id(place, option, tmp_path):
    text = build(tmp_path, flags="-Wl,--build-id=0xabcdef0123456789")[0]
    detach(tmp_path, tmp_path / place)
    assert lines(text, tmp_path, option.format(tmp_path)).stdout == WITH_LINES


def test_a_capture_from_another_machine(tmp_path):
    text = build(tmp_path)[0].replace(bytes(tmp_path), b"/far/away")
    assert "'/far/away/app': it is missing" in lines(text, tmp_path, strict=()).said
    (tmp_path / "root/far/away").mkdir(parents=True)
    shutil.copy(tmp_path / "app", tmp_path / "root/far/away")
    assert lines(text, tmp_path, "--symfs", tmp_path / "root").stdout == WITH_LINES
    assert lines(text, tmp_path, "--debug-dir", tmp_path).stdout == WITH_LINES
    kernel = text.replace(b"/far/away/app", b"[kernel.kallsyms]")
    assert lines(kernel, tmp_path, "--vmlinux", tmp_path / "app").stdout == WITH_LINES


def test_a_rebuilt_binary_gives_no_line_but_perf_s_copy_does(tmp_path):
    text = build(tmp_path)[0]
    (tmp_path / "kept").write_bytes((tmp_path / "app").read_bytes())
    build(tmp_path, source=SOURCE.replace("{ returns[i]", '{ __asm__(".rept 80\\nnop\\n.endr"); returns[i]'))
    done = lines(text, tmp_path, strict=())
    assert done.stdout == WITHOUT_LINES
    assert "not the build that was recorded" in done.said

    cached = tmp_path / f".debug{tmp_path}/app/0123/elf"
    cached.parent.mkdir(parents=True)
    (tmp_path / "kept").rename(cached)
    assert lines(text, tmp_path).stdout == WITH_LINES


@pytest.mark.full
def test_a_damaged_binary_is_no_crash(tmp_path):
    text, whole = build(tmp_path)[0], (tmp_path / "app").read_bytes()
    chance = random.Random(1)
    for _ in range(60):
        damaged = bytearray(whole[:chance.choice([len(whole), len(whole), chance.randrange(len(whole))])])
        for _ in range(30):
            place = chance.choice([chance.randrange(200), *[-chance.randrange(7000)] * 20])
            damaged[place % len(damaged)] = chance.randrange(256)
        (tmp_path / "app").write_bytes(damaged)
        assert lines(text, tmp_path, "--inline", strict=()).stdout.startswith(b"app;main")
