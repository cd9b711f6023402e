#!/usr/bin/env python3
"""Writes the build: build.ninja, which is the same on every machine, and this machine's settings in build/.

Honours CC, CFLAGS, CPPFLAGS and LDFLAGS. Ninja runs it again, with the same values, when it changes or when
a source file comes or goes.
"""
import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent
FLAG_VARIABLES = ("CC", "CFLAGS", "CPPFLAGS", "LDFLAGS")
DEFAULT_PREFIX = "/usr/local"
SHARED_FILES = ("foldstack.1", "foldstack.bash", "_foldstack", "foldstack.fish", "old-names")
COMMON_FLAGS = (
    "-std=gnu11 -D_GNU_SOURCE -pthread -g -Isrc -Ibuild/include -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes "
    "-Wstrict-prototypes -Wno-unused-parameter -Wno-missing-field-initializers -Wno-format-nonliteral"
)


class Library(NamedTuple):
    package: str
    header: str
    symbol: str
    link: str


LIBRARIES = [
    Library("libxxhash-dev", "xxhash.h", "XXH3_64bits", ""),
    Library("libzstd-dev", "zstd.h", "ZSTD_compressStream2", "-lzstd"),
    Library("libisal-dev", "isa-l/igzip_lib.h", "isal_inflate", "-lisal"),
    Library("libpcre2-dev", "pcre2.h", "pcre2_compile", "-lpcre2-8"),
    Library("libunistring-dev", "unistr.h", "u8_mbtoucr", "-lunistring"),
    Library("libjansson-dev", "jansson.h", "json_loadb", "-ljansson"),
    Library("libiberty-dev", "libiberty/demangle.h", "cplus_demangle", "-liberty"),
    Library("libdw-dev", "elfutils/libdw.h", "dwarf_get_units", "-ldw"),
    Library("libelf-dev", "gelf.h", "gelf_getsym", "-lelf"),
    Library("liblzma-dev", "lzma.h", "lzma_stream_decoder", "-llzma"),
    Library("libsqlite3-dev", "sqlite3.h", "sqlite3_deserialize", "-lsqlite3"),
    Library("libc6-dev", "resolv.h", "b64_ntop", "-lresolv"),
]
ALLOCATOR = Library("libjemalloc-dev", "jemalloc/jemalloc.h", "mallocx", "-ljemalloc")
TEST_LIBRARY = Library("libcmocka-dev", "cmocka.h", "_cmocka_run_group_tests", "-lcmocka")


class Variant(NamedTuple):
    name: str
    flags: str
    compiler: str = "$cc"


# -g1 gives the lines for a report in half the compile time. For a debugger's variables, set CFLAGS=-g.
SANITIZE = "-O1 -g1 -Werror -fno-omit-frame-pointer -fno-sanitize-recover=all"
# Frame pointers stay in the release, so that foldstack can profile itself.
RELEASE = Variant("release", "-O3 -flto=auto -fno-omit-frame-pointer")
TESTED = [Variant("asan", f"{SANITIZE} -fsanitize=address,undefined"), Variant("tsan", f"{SANITIZE} -fsanitize=thread")]
# See src/base/threshold.h.
TINY = Variant("tiny", f"{SANITIZE} -fsanitize=address,undefined -DTINY_THRESHOLDS")
# Tracing each comparison would take a third of the time; the operands of memcmp() still guide the fuzzer.
FUZZ = Variant("fuzz", f"{TINY.flags} -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp", "clang")
FUZZ_LINK = "-fsanitize=fuzzer -Wl,--wrap=worker_pool_run"  # see tests/fuzz/one_thread.c


class Sources(NamedTuple):
    modules: list[Path]
    tests: list[Path]
    test_support: list[Path]
    fuzzers: list[Path]
    fuzz_support: list[Path]
    scripts: list[Path]
    all: list[Path]
    main: Path = Path("src/main.c")
    describer: Path = Path("packaging/describe_commands.c")


def find_sources() -> Sources:
    def find(pattern: str) -> list[Path]:
        return sorted(path.relative_to(ROOT) for path in ROOT.glob(pattern))

    tests = find("src/**/*_test.c")
    modules = [path for path in find("src/*/**/*.c") if path not in tests]
    fuzzers = find("tests/fuzz/fuzz_*.c")
    fuzz_support = [path for path in find("tests/fuzz/*.c") if path not in fuzzers]
    return Sources(modules, tests, find("tests/support/*.c"), fuzzers, fuzz_support,
                   find("src/**/*.js"), [*find("src/**/*.c"), *find("tests/*/*.c"), *find("packaging/*.c")])


def can_build(source: str, link: str) -> bool:
    compiler = shlex.split(os.environ.get("CC", "cc"))
    flags = [word for name in FLAG_VARIABLES[1:] for word in shlex.split(os.environ.get(name, ""))]
    with tempfile.TemporaryDirectory() as folder:
        command = [*compiler, "-x", "c", "-", "-o", f"{folder}/check", *flags, *link.split()]
        try:
            return subprocess.run(command, input=source.encode(), capture_output=True).returncode == 0
        except FileNotFoundError:
            return False


def has_library(library: Library) -> bool:
    headers = ("setjmp.h", "stdarg.h", "stddef.h", "stdint.h", library.header)
    source = "#define XXH_INLINE_ALL\n#define PCRE2_CODE_UNIT_WIDTH 8\n"
    source += "".join(f"#include <{header}>\n" for header in headers)
    source += f"int main(void) {{ void *volatile used = (void *){library.symbol}; return !used; }}\n"
    return can_build(source, library.link)


def missing_packages(with_tests: bool) -> list[str]:
    missing = [] if shutil.which("ninja") else ["ninja-build"]
    if not can_build("#include <stdio.h>\nint main(void) { return 0; }\n", ""):
        missing += ["gcc", "libc6-dev"]
    libraries = [*LIBRARIES, ALLOCATOR, *([TEST_LIBRARY] if with_tests else [])]
    with ThreadPoolExecutor() as pool:
        found = list(pool.map(has_library, libraries))
    return missing + [library.package for library, is_found in zip(libraries, found) if not is_found]


def edge(outputs: str, rule: str, inputs: list[str], **variables: str) -> str:
    words = " $\n    ".join(inputs) if len(inputs) > 1 else "".join(inputs)
    return f"build {outputs}: {rule} {words}\n" + "".join(f"  {name} = {value}\n" for name, value in variables.items())


def object_of(variant: Variant, source: Path) -> str:
    return f"build/{variant.name}/{source.with_suffix('.o')}"


def embedded_in(source: Path) -> list[Path]:
    """The files whose bytes a C file includes, as numbers."""
    return [Path("src", name) for name in re.findall(r'#include "(.*)\.inc"', (ROOT / source).read_text())]


def embedded_form(file: Path) -> str:
    return f"build/include/{file.relative_to('src')}.inc"


def with_imports(file: Path, found: list[Path]) -> list[Path]:
    """Adds a JavaScript module to `found`, after those that it imports."""
    for name in re.findall(r'(?m)^import .* from "(.*)";$', (ROOT / file).read_text()):
        imported = Path(os.path.normpath(file.parent / name))
        if imported not in found:
            with_imports(imported, found)
    found.append(file)
    return found


def variant_text(variant: Variant, sources: Sources) -> str:
    """Rules and edges for a variant's objects and programs, and a target with its name for all of them."""
    name = variant.name
    text = f"""
rule compile_{name}
  command = {variant.compiler} $common_flags {variant.flags} $cflags -MMD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
  description = compile $out
rule link_{name}
  command = {variant.compiler} -pthread {variant.flags} $cflags $ldflags $in -o $out $extra $libraries
  description = link $out
"""
    programs: dict[str, tuple[list[Path], str]] = {}
    if variant is RELEASE:
        programs["build/foldstack"] = [sources.main], f"-Wl,--no-as-needed {ALLOCATOR.link} -Wl,--as-needed"
    elif variant is TINY:
        programs["build/tiny/foldstack"] = [sources.main], ""
    elif variant is FUZZ:
        for fuzzer in sources.fuzzers:
            programs[f"build/fuzz/{fuzzer.stem}"] = [fuzzer, *sources.fuzz_support], FUZZ_LINK
    else:
        programs[f"build/{name}/foldstack"] = [sources.main], ""
        for test in sources.tests:
            if name != "tsan" or test.parent.name == "engine":
                programs[f"build/{name}/{test.stem}"] = [test, *sources.test_support], TEST_LIBRARY.link

    for source in sorted({*sources.modules, *(source for own, _ in programs.values() for source in own)}):
        embedded = [embedded_form(file) for file in embedded_in(source)]
        text += edge(object_of(variant, source), f"compile_{name}", [str(source), *["|"] * bool(embedded), *embedded])
    archive = f"build/{name}/modules.a"
    text += edge(archive, "archive", [object_of(variant, source) for source in sources.modules])
    for program, (own, extra) in programs.items():
        text += edge(program, f"link_{name}", [*(object_of(variant, source) for source in own), archive], extra=extra)
    return text + edge(name, "phony", list(programs))


def packaging_text(sources: Sources) -> str:
    """scripts/package provides the static ISA-L."""
    modules = "build/release/modules.a"
    shared = [f"build/share/{name}" for name in SHARED_FILES]
    generators = [f"packaging/{path.name}" for path in sorted(ROOT.glob("packaging/*.py"))]
    return "".join([
        edge(object_of(RELEASE, sources.describer), "compile_release", [str(sources.describer)]),
        edge("build/release/describe_commands", "link_release", [object_of(RELEASE, sources.describer), modules]),
        edge(" ".join(shared), "generate", ["build/release/describe_commands", "|", "docs/reference.md", *generators]),
        edge("share", "phony", shared),
        edge("install", "install", ["build/foldstack", *shared]),
        edge("build/static/foldstack", "link_release", [object_of(RELEASE, sources.main), modules],
             extra=f"-static -Lbuild/static {ALLOCATOR.link}", libraries="$libraries -lz -lbz2"),
    ])


def ninja_text(sources: Sources) -> str:
    folders = sorted({str(path.parent) for path in sources.all})
    text = f"""# Written by configure.py. Targets: release and share (the defaults), install, asan, tsan, tiny, fuzz.
builddir = build
include build/settings.ninja
include build/prefix.ninja
common_flags = {COMMON_FLAGS} -Itests
libraries = {" ".join(library.link for library in LIBRARIES if library.link)} -lm -ldl

rule configure
  command = $configure_environment python3 configure.py
  generator = true
  restat = true
  description = configure
rule archive
  command = rm -f $out && ar rcsT $out $in
  description = archive $out
# A page is one file, so JavaScript modules are joined into one.
rule embed
  command = sed -e '/^import /d' -e 's/^export //' $in | od -An -v -tu1 | sed 's/[0-9]\\+/&,/g' >$out
  description = embed $out
rule generate
  command = python3 -B packaging/generate.py $in build/share
  description = write the man page and the completions
rule install
  command = packaging/install $prefix
  description = install
"""
    for file in (file for source in sources.modules for file in embedded_in(source)):
        text += edge(embedded_form(file), "embed", [str(part) for part in with_imports(file, [])])
    text += edge("build.ninja", "configure", ["configure.py", *folders, *map(str, sources.scripts)])
    text += "".join(variant_text(variant, sources) for variant in (RELEASE, *TESTED, TINY, FUZZ))
    return text + packaging_text(sources) + "default release share\n"


def settings_text() -> str:
    given = {name: os.environ[name] for name in FLAG_VARIABLES if name in os.environ}
    settings = {
        "cc": given.get("CC", "cc"),
        "cflags": f"{given.get('CPPFLAGS', '')} {given.get('CFLAGS', '')}",
        "ldflags": given.get("LDFLAGS", ""),
        "configure_environment": " ".join(f"{name}={shlex.quote(value)}" for name, value in given.items()),
    }
    return "".join(f"{name} = {value.replace('$', '$$')}\n" for name, value in settings.items())


def compile_commands(sources: Sources) -> str:
    flags = f"{COMMON_FLAGS} -Itests {os.environ.get('CPPFLAGS', '')}"
    return json.dumps([{"directory": str(ROOT), "file": str(path), "command": f"cc {flags} -c {path}"}
                       for path in sources.all], indent=1)


def write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--with-tests", action="store_true", help="also check for what the tests need")
    parser.add_argument("--list-missing", action="store_true", help="only print the Debian packages that are missing")
    parser.add_argument("--list-libraries", action="store_true", help="only print those of the libraries")
    parser.add_argument("--prefix", help=f"for ninja install (default: the last one given, or {DEFAULT_PREFIX})")
    arguments = parser.parse_args()

    if arguments.list_libraries:
        print(*(library.package for library in (*LIBRARIES, ALLOCATOR)))
        return 0
    missing = missing_packages(arguments.with_tests)
    if arguments.list_missing:
        print(*missing)
        return 0
    if missing:
        print(f"configure.py: install these packages (Debian's names): {' '.join(missing)}", file=sys.stderr)
        return 1

    sources = find_sources()
    (ROOT / "build").mkdir(exist_ok=True)
    write_if_changed(ROOT / "build/settings.ninja", settings_text())
    if arguments.prefix or not (ROOT / "build/prefix.ninja").exists():
        prefix = shlex.quote(os.path.abspath(os.path.expanduser(arguments.prefix or DEFAULT_PREFIX)))
        write_if_changed(ROOT / "build/prefix.ninja", f"prefix = {prefix.replace('$', '$$')}\n")
    write_if_changed(ROOT / "compile_commands.json", compile_commands(sources))
    write_if_changed(ROOT / "build.ninja", ninja_text(sources))
    return 0


if __name__ == "__main__":
    sys.exit(main())
