"""The right name, or none: for containers, other machines, stripped binaries, stubs and JITs."""
import csv
import functools
import http.server
import lzma
import os
import re
import shutil
import struct
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from program import CORPORA, ENVIRONMENT, run, weights
from symbol_files import KERNEL, STUB_CALLS, hit, jit_dump, late_build_id, mapped, recording

BASE = 0x10000000
ID, OTHER_ID = bytes(range(1, 21)), bytes(range(2, 22))
SOURCE = """volatile int sink;
static inline __attribute__((always_inline)) void helper(int n)
{
    for (int i = 0; i < n; i++)
        sink += i * sink;
}
__attribute__((noinline)) static void NAME(int n) { sink = 1; helper(n); sink = 2; }
void exported(void) { NAME(sink); }
int main(int argc, char **argv) { NAME(argc > 1 ? 200000000 : argc); exported(); }
"""


def tool(*command, **options):
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def build(path, name="work", build_id=ID, flags="", compiler="gcc", source=SOURCE):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".c").write_text(source.replace("NAME", name))
    tool(compiler, "-g", "-O1", f"-Wl,--build-id=0x{build_id.hex()}", *flags.split(), f"{path.name}.c", "-o", path,
         cwd=path.parent)
    return path


def code_of(binary):
    """The start, length and offset with which a loader maps its code."""
    pattern = r"LOAD +(\S+) (\S+) \S+ \S+ (\S+) R E"
    offset, address, size = (int(word, 16) for word in re.search(pattern, tool("readelf", "-lW", binary)).groups())
    return BASE + (address & -4096), (address % 4096 + size + 4095) & -4096, offset & -4096


def addresses_of(binary, name):
    start, size = re.search(rf"(?m)^(\w+) (\w+) \w {name}$", tool("nm", "-S", binary)).groups()
    return range(BASE + int(start, 16), BASE + int(start, 16) + int(size, 16))


def run_of(binary, name, path=None, pid=7, **identity):
    """A sample in each byte of the function."""
    return mapped(path or binary, *code_of(binary), pid=pid, **identity) + b"".join(
        hit(address, pid) for address in addresses_of(binary, name))


def fold(folder, data, *options, env=None):
    """From a file, so that the recording has an age. The result has its stacks in `names`."""
    (folder / "perf.data").write_bytes(data)
    done = run("--no-comm", *options, folder / "perf.data", env={**ENVIRONMENT, "HOME": str(folder), **(env or {})})
    done.names = set(weights(done.stdout))
    return done


def by_id(folder, build_id=ID):
    path = folder / f".build-id/{build_id.hex()[:2]}/{build_id.hex()[2:]}.debug"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@contextmanager
def waiting(*command):
    """A process that prints a line once it is ready, and ends with its input."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process


@pytest.fixture
def twins(tmp_path):
    return build(tmp_path / "host/app", "on_host"), build(tmp_path / "ctr/app", "in_container", OTHER_ID)


@pytest.mark.parametrize("has_id", [False, True])
def test_a_container_s_program_does_not_get_the_names_of_the_host_s(has_id, twins, tmp_path):
    host, inner = twins
    data = recording(late_build_id(host, ID) * has_id, run_of(inner, "in_container", host, inode_of=inner))
    cached = tmp_path / f".debug{host}/{ID.hex()}/elf"
    cached.parent.mkdir(parents=True)
    os.link(host, cached)
    done = fold(tmp_path, data, "--inline")
    assert done.names == {"[app]"}
    assert f"this machine's '{host}', as happens in a container; give --symfs" in done.said

    (tmp_path / f"root{host.parent}").mkdir(parents=True)
    shutil.copy(inner, tmp_path / f"root{host}")
    assert fold(tmp_path, data, "--strict", f"--symfs={tmp_path}/root").names == {"in_container"}


def test_two_files_with_one_path_are_kept_apart(twins, tmp_path):
    host, inner = twins
    both = run_of(host, "on_host", inode_of=host) + run_of(inner, "in_container", host, pid=8, inode_of=inner)
    for ids in (b"", late_build_id(host, OTHER_ID) + late_build_id(host, ID)):
        assert fold(tmp_path, recording(ids, both)).names == {"on_host", "[app]"}


def test_a_copy_has_a_new_inode_and_keeps_its_names(twins, tmp_path):
    host, other = twins
    samples = run_of(host, "on_host", inode_of=other)
    assert fold(tmp_path, recording(samples, host="elsewhere"), "--strict").names == {"on_host"}
    # As after installing the same package again.
    (tmp_path / "old.data").write_bytes(recording(late_build_id(host, ID), samples))
    os.utime(tmp_path / "old.data", (1000, 1000))
    assert set(weights(run("--no-comm", "--strict", tmp_path / "old.data").stdout)) == {"on_host"}


def test_a_deleted_program_is_read_through_its_process(tmp_path):
    source = SOURCE.replace("exported(); }", 'puts(""); fflush(stdout); getchar(); }')
    app = build(tmp_path / "app", source="#include <stdio.h>\n" + source)
    with waiting(app) as process:
        data = recording(run_of(app, "work", pid=process.pid, inode_of=app))
        app.unlink()
        assert fold(tmp_path, data, "--strict", "--inline").names == {"work", "work;helper_[i]"}
    assert fold(tmp_path, data).names == {"[app]"}


@pytest.mark.full
def test_a_running_container_s_program_and_jit_map(twins, tmp_path):
    host, inner = twins
    script = ('mount --bind "$1" "$2" && cd "$2" && mount -t tmpfs none /tmp && mkdir -p "$2" && '
              'mount --no-canonicalize --bind . "$2" && echo 5000 10 jitted >/tmp/perf-$$.map && echo && read line')
    with waiting("unshare", "-rmpf", "sh", "-c", script, "sh", inner.parent, host.parent) as process:
        pid = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
        data = recording(late_build_id(host, ID), run_of(inner, "in_container", host, pid, inode_of=inner),
                         mapped("//anon", 0x5000, 4096, pid=pid), hit(0x5008, pid))
        assert fold(tmp_path, data, "--inline").names == {"in_container", "in_container;helper_[i]", "jitted"}
        # A process that started after the recording only has the same pid.
        os.utime(tmp_path / "perf.data", (1000, 1000))
        assert b"jitted" not in run(tmp_path / "perf.data").stdout


@pytest.mark.full
def test_a_running_program_on_overlayfs(tmp_path):
    """With layers on two file systems, its mappings have another device than stat() gives."""
    source = "#include <stdio.h>\n" + SOURCE.replace("exported(); }", 'puts(""); fflush(stdout); getchar(); }')
    inner = build(tmp_path / "lower/app", source=source)
    script = ("mkdir top root && mount -t tmpfs none top && mkdir top/upper top/work && "
              "mount -t overlay -o lowerdir=lower,upperdir=top/upper,workdir=top/work none root && exec root/app")
    with waiting("env", "-C", tmp_path, "unshare", "-rm", "sh", "-c", script) as process:
        maps = Path(f"/proc/{process.pid}/maps").read_text()
        major, minor, number = re.search(r"(\w+):(\w+) (\d+) .*/root/app", maps).groups()
        inode = int(major, 16), int(minor, 16), int(number)
        data = recording(run_of(inner, "work", tmp_path / "root/app", process.pid, inode=inode))
        assert fold(tmp_path, data, "--strict").names == {"work"}


@pytest.mark.parametrize("machine", [{"host": "elsewhere"}, {"release": "2.6.32"}, {"host": None, "release": None}])
def test_another_machine_s_kernel_does_not_get_this_one_s_names(machine, tmp_path):
    text = 0xffffffff81000000
    done = fold(tmp_path, recording(mapped("[kernel.kallsyms]_text", text, 0x3000, text, mode=KERNEL),
                                    hit(text + 0x2000, mode=KERNEL), **machine))
    assert done.names == {"[[kernel.kallsyms]]"}
    assert "--kallsyms" in done.said


@pytest.mark.parametrize("start, want", [(0x300000, "nat_in"), (0x200000, "[nf-nat.ko.xz]"),
                                         (0x301000, "[nf-nat.ko.xz]"), (0x2ff000, "[nf-nat.ko.xz]")])
def test_a_module_that_has_moved_gets_no_names(start, want, tmp_path):
    text, modules = 0xffffffff81000000, 0xffffffffc0000000
    (tmp_path / "kallsyms").write_text(
        f"{text + 0x400000:x} T _text\n{modules + 0x100000:x} t xfs_read\t[xfs]\n"
        f"{modules + 0x300000:x} t nat_in\t[nf_nat]\n{modules + 0x302000:x} t nat_out\t[nf_nat]\n")
    done = fold(tmp_path, recording(mapped("[kernel.kallsyms]_text", text, 0x3000, text, mode=KERNEL),
                                    mapped("/lib/modules/nf-nat.ko.xz", modules + start, 0x8000, mode=KERNEL),
                                    hit(modules + start + 0x1010, mode=KERNEL)), f"--kallsyms={tmp_path}/kallsyms")
    assert done.names == {want}
    assert ("nf-nat.ko.xz" in done.said) == (want != "nat_in")


def names_at(folder, binary, addresses):
    """Each address is sampled by a process of its own, which tells the rows apart."""
    data = recording(*(mapped(binary, *code, pid=pid) + hit(BASE + address, pid) for code in [code_of(binary)]
                       for pid, address in enumerate(addresses, 1)))
    table = run("report", "-spid,symbol", "--format=csv", "--strict", stdin=data).stdout.decode()
    rows = {int(row["pid"]): row["symbol"] for row in csv.DictReader(table.splitlines())}
    return [rows[pid] for pid in sorted(rows)]


ARM = "aarch64-linux-gnu-"


@pytest.mark.full
@pytest.mark.parametrize("prefix, flags", [
    ("", ""), ("", "-fcf-protection -Wl,-z,ibtplt"), ("", "-Wl,-z,now"), ("", "-fuse-ld=gold"), ("", "-fuse-ld=lld"),
    (ARM, ""), (ARM, "-mbranch-protection=standard -nostdlib -Wl,-z,force-bti,-z,pac-plt")])
def test_stubs_have_the_names_that_objdump_gives(prefix, flags, tmp_path):
    library = build(tmp_path / "lib", flags=f"-shared -fPIC {flags}", compiler=f"{prefix}gcc", source=STUB_CALLS)
    listing = tool(f"{prefix}objdump", "-d", library)
    calls = re.findall(r"\t(?:call|bl)\s+(\w+) <(.*)>", listing.partition("<work>:")[2].partition("\n\n")[0])
    want = ["first@plt", "chosen@plt", "taken@plt", "second@plt"]
    for byte in (0, 7):
        assert names_at(tmp_path, library, [int(address, 16) + byte for address, _ in calls]) == want
    labels = {int(address, 16): name for address, name in re.findall(r"(?m)^(\w+) <(\w+@plt)>:", listing)}
    assert labels and names_at(tmp_path, library, labels) == list(labels.values())
    header = int(re.search(r"section \.plt:\s+(\w+)", listing)[1], 16)
    assert names_at(tmp_path, library, [header]) == ["[unknown]"]


def test_an_ifunc_s_stub_does_not_shift_the_names_of_the_others(tmp_path):
    library = build(tmp_path / "lib", flags="-shared -fPIC", source=STUB_CALLS)
    sections = re.findall(r" \.plt\S* +PROGBITS +(\w+) \w+ (\w+)", tool("readelf", "-SW", library))
    addresses = [int(start, 16) + at for start, size in sections for at in range(0, int(size, 16), 8)]
    assert set(names_at(tmp_path, library, addresses)) - {"__cxa_finalize@plt", "__gmon_start__@plt"} == {
        "[unknown]", "first@plt", "chosen@plt", "taken@plt", "second@plt"}


def test_mapping_symbols_are_no_functions(tmp_path):
    app = build(tmp_path / "app")
    samples = run_of(app, "work")
    text = int(re.search(r" \.text +PROGBITS +(\w+)", tool("readelf", "-SW", app))[1], 16)
    for number, name in enumerate(["$x", "$x.2", "$d.13"]):
        tool("objcopy", f"--add-symbol={name}=.text:{addresses_of(app, 'work')[4 * number] - BASE - text},local", app)
    assert fold(tmp_path, recording(samples)).names == {"work"}


@pytest.mark.parametrize("is_whole", [True, False])
def test_mini_debug_info(is_whole, tmp_path):
    app, mini = build(tmp_path / "app", flags="-rdynamic"), tmp_path / "mini"
    data = recording(run_of(app, "work"), run_of(app, "exported"))
    total = sum(weights(fold(tmp_path, data).stdout).values())
    tool("objcopy", "--only-keep-debug", app, mini)
    tool("objcopy", "--strip-all", "--keep-symbol=work", mini)
    mini.write_bytes(lzma.compress(mini.read_bytes(), preset=0)[:None if is_whole else -40])
    tool("objcopy", "--strip-all", f"--add-section=.gnu_debugdata={mini}", app)
    done = fold(tmp_path, data)
    assert done.names == {"work" if is_whole else "[app]", "exported"}
    assert sum(weights(done.stdout).values()) == total
    assert (f".gnu_debugdata of '{app}' is damaged" in done.said) != is_whole


def test_a_debug_file_with_only_symbols_and_one_that_is_damaged(tmp_path):
    app, debug_file = build(tmp_path / "app"), by_id(tmp_path / "debug")
    data, option = recording(run_of(app, "work")), f"--debug-dir={tmp_path}/debug"
    tool("objcopy", "--only-keep-debug", app, debug_file)
    tool("strip", "--strip-debug", debug_file)
    tool("strip", app)
    assert fold(tmp_path, data, "--strict", option).names == {"work"}
    for size in (1000, 10):
        os.truncate(debug_file, size)
        done = fold(tmp_path, data, option, "--srcline")
        assert done.names == {"[app]"}
        assert done.said.count(f"'{debug_file}' is damaged") == 1


@pytest.mark.parametrize("section", [".debug_info", ".debug_line"])
def test_damaged_dwarf_is_named(section, tmp_path):
    app = build(tmp_path / "app")
    (tmp_path / "noise").write_bytes(b"\xf5" * 100)
    tool("objcopy", f"--update-section={section}={tmp_path}/noise", app)
    done = fold(tmp_path, recording(run_of(app, "work")), "--srcline")
    assert done.names == {"work"}
    assert f"'{app}' is damaged" in done.said


@pytest.mark.parametrize("flags", ["", "-no-pie", "-Wl,-z,noseparate-code",
                                   pytest.param("-fuse-ld=lld", marks=pytest.mark.full)])
def test_a_debug_file_stands_in_for_a_binary_that_is_gone(flags, tmp_path):
    app = build(tmp_path / "app", flags=flags)
    data = recording(run_of(app, "work", build_id=ID))
    want = fold(tmp_path, data, "--inline", "--srcline").stdout
    tool("objcopy", "--only-keep-debug", app, by_id(tmp_path / "debug"))
    app.unlink()
    assert b"helper:app.c:5" in want
    assert fold(tmp_path, data, "--inline", "--srcline", "--strict", f"--debug-dir={tmp_path}/debug").stdout == want


@pytest.mark.full
@pytest.mark.parametrize("compiler, flags, packer", [
    ("gcc", "-gdwarf-4", "dwp"), ("gcc", "-gdwarf-4 -ffunction-sections", "dwp"), ("gcc", "-gdwarf-5", "llvm-dwp"),
    ("clang", "-gdwarf-4", "llvm-dwp"), ("clang", "-gdwarf-5", "llvm-dwp"),
    ("clang", "-gdwarf-5 -ffunction-sections", "llvm-dwp")])
def test_a_dwp_file_gives_what_its_dwo_files_gave(compiler, flags, packer, tmp_path):
    """Two units, with inlined calls whose code is interleaved, and so has lists of ranges."""
    source = """static inline __attribute__((always_inline)) int NAME_helper(int *p, int n)
        { int sum = 0; for (int i = 0; i < n; i++) sum += p[i] * sum + 3; return sum; }
        int NAME_before(int n) { return n * 7; }
        int NAME(int *p, int n) { return NAME_helper(p, n) / NAME_helper(p + 9, n - 1) + p[2]; }"""
    for name in ("one", "two"):
        (tmp_path / f"{name}.c").write_text(source.replace("NAME", name))
    tool(compiler, "-c", "-g", "-O2", "-gsplit-dwarf", *flags.split(), "one.c", "two.c", cwd=tmp_path)
    app = tmp_path / "app"
    tool(compiler, "-shared", "one.o", "two.o", "-o", app, cwd=tmp_path)
    data = recording(run_of(app, "one"), run_of(app, "two"))
    want = fold(tmp_path, data, "--inline", "--srcline").stdout
    assert b"one_helper" in want and b"two_helper" in want

    (tmp_path / "debug").mkdir()
    tool(packer, "one.dwo", "two.dwo", "-o", "debug/app.dwp", cwd=tmp_path, timeout=60)
    for unit in tmp_path.glob("*.dwo"):
        unit.unlink()
    assert f"inlined calls are missing for '{app}'" in fold(tmp_path, data, "--inline").said
    assert fold(tmp_path, data, "--inline", "--srcline", "--strict", f"--debug-dir={tmp_path}/debug").stdout == want
    (tmp_path / "debug/app.dwp").rename(tmp_path / "app.dwp")
    assert fold(tmp_path, data, "--inline", "--srcline", "--strict").stdout == want
    os.truncate(tmp_path / "app.dwp", 300)
    assert "app.dwp' is damaged" in fold(tmp_path, data, "--inline").said


@pytest.mark.full
@pytest.mark.parametrize("place, option", [("debug/.dwz/pkg/common.debug", "--debug-dir={}/debug"),
                                           ("root/usr/lib/debug/.dwz/pkg/common.debug", "--symfs={}/root")])
def test_dwz_s_shared_file(place, option, tmp_path):
    app, shared, option = build(tmp_path / "app"), tmp_path / place, option.format(tmp_path)
    shared.parent.mkdir(parents=True)
    tool("dwz", "-m", shared, "-M", "/usr/lib/debug/.dwz/pkg/common.debug", app, shutil.copy(app, tmp_path / "twin"))
    (tmp_path / f"root{tmp_path}").mkdir(parents=True)
    shutil.copy(app, tmp_path / f"root{app}")
    data = recording(run_of(app, "work"))
    assert fold(tmp_path, data, "--inline", "--strict", option).names == {"work", "work;helper_[i]"}
    shutil.copy(app, shared)
    done = fold(tmp_path, data, "--inline", option)
    assert done.names == {"work"}
    assert "dwz's shared file '/usr/lib/debug/.dwz/pkg/common.debug'" in done.said


@pytest.mark.full
@pytest.mark.parametrize("served, is_gone", [("debuginfo", False), ("debuginfo", True), ("executable", True)])
def test_debuginfod(served, is_gone, tmp_path):
    app, folder = build(tmp_path / "app"), tmp_path / f"served/buildid/{ID.hex()}"
    data = recording(run_of(app, "work", build_id=ID))
    folder.mkdir(parents=True)
    tool("objcopy", *["--only-keep-debug"] * (served == "debuginfo"), app, folder / served)
    tool("strip", app)
    if is_gone:
        app.unlink()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        env = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1"}
        right = fold(tmp_path, data, "--inline", "--strict", env={**env, "DEBUGINFOD_CACHE_PATH": f"{tmp_path}/a"})
        shutil.copy(build(tmp_path / "other", "wrong", OTHER_ID), folder / served)
        wrong = fold(tmp_path, data, env={**env, "DEBUGINFOD_CACHE_PATH": f"{tmp_path}/b"})
        server.shutdown()
    assert right.names == {"work", "work;helper_[i]"}
    assert wrong.names == {"[app]"}


def jit_run(folder, dump, *options, start=0, **header):
    """The JIT makes its page executable again at time 200, and forks at time 350."""
    if dump is not None:
        (folder / "jit-1.dump").write_bytes(dump)
    fork = struct.pack("<IHH4IQIIQ", 7, 0, 48, 8, 7, 8, 7, start + 350, 8, 8, start + 350)
    hits = [(0x5000, 90), (0x5000, 150), (0x5010, 150), (0x503f, 250), (0x5040, 250), (0x5000, 310), (0x5200, 390),
            (0x5200, 410)]
    return fold(folder, recording(
        mapped("/jit-1.dump", 0x1000, 4096, time=start + 50), mapped("//anon", 0x5000, 4096, time=start + 60),
        mapped("//anon", 0x4000, 8192, time=start + 200), fork, hit(0x5001, 8, start + 360),
        *(hit(address, time=start + time) for address, time in hits), **header), f"--symfs={folder}", *options)


@pytest.mark.parametrize("is_v8", [False, True])
def test_a_jitdump_names_code_by_time_with_its_lines(is_v8, tmp_path):
    assert weights(jit_run(tmp_path, jit_dump(is_v8), "--strict", "--srcline", "--jit").stdout) == {
        "[perf-7.map]_[j]": 3, "old:a.js:3_[j]": 1, "old:a.js:4_[j]": 1, "old:b.js:9_[j]": 1, "new_[j]": 2,
        "wanderer_[j]": 1}
    assert "old:/src/b.js:9" in jit_run(tmp_path, jit_dump(is_v8), "--srcline", "--full-source-path").names


@pytest.mark.parametrize("dump, options, problem, names", [
    (None, {}, "is missing", set()), (jit_dump(), {"start": 5 * 10**9}, "is missing or of another run", set()),
    (jit_dump(), {"is_monotonic": False}, "has another clock", set()), (b"noise" * 20, {}, "is damaged", set()),
    (b"", {}, "is damaged", set()), (jit_dump()[:-70], {}, "is damaged", {"old"}),
    (jit_dump()[:-64] + bytes(64), {}, "is damaged", {"old", "new"})], ids=range(7))
def test_a_jitdump_of_no_use_is_named_and_every_sample_counts(dump, options, problem, names, tmp_path):
    done = jit_run(tmp_path, dump, **options)
    assert f"jit-1.dump' {problem}" in done.said
    assert done.names == names | {"[perf-7.map]"}
    assert sum(weights(done.stdout).values()) == 9


def test_a_jit_s_map_does_where_its_dump_does_not(tmp_path):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp/perf-7.map").write_text("5000 1000 from_map\n")
    assert jit_run(tmp_path, None, "--strict", is_monotonic=False).names == {"from_map"}
    assert jit_run(tmp_path, jit_dump(), "--strict").names == {"from_map", "old", "new", "wanderer"}


def test_node_s_jitdump_gives_what_perf_inject_gives():
    folder = CORPORA / "jitdump"
    done = run(f"--symfs={folder}", f"--debug-dir={folder}", f"--buildid-dir={folder}", folder / "node.data")

    def jitted(folded):
        kept = weights(b"")
        for stack, weight in weights(folded).items():
            kept[tuple(frame for frame in stack.split(";") if re.match("JS:|RegExp:", frame))] += weight
        return kept

    assert jitted(done.stdout) == jitted(run(folder / "injected.txt.gz").stdout)
    assert any("fib" in frame for stack in jitted(done.stdout) for frame in stack)


def test_node_s_lines_are_read_though_it_spoils_their_file_s_name():
    """All of fib() is on the script's first line."""
    folder = CORPORA / "jitdump"
    table = run("report", "-ssymbol,srcline", "--format=csv", f"--symfs={folder}", f"--debug-dir={folder}",
                f"--buildid-dir={folder}", folder / "node.data").stdout.decode()
    lines = {row["srcline"] for row in csv.DictReader(table.splitlines()) if re.match("JS:.fib", row["symbol"])}
    assert lines == {"app.js:1"}
