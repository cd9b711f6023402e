"""The frames of a sample as folding names them, by docs/perf.md, java.md, lockstat.md and reference.md."""
import re
from typing import NamedTuple

from .samples import DUMP_FORMATS, JAVA_FORMATS, JSON_FORMATS, KERNEL, PERF_FORMATS, Frame

# The reference has no demangler, so it knows the mangled names that the generator uses.
DEMANGLED = {"_ZN2ns3putEi": "ns::put(int)", "_ZN2ns3putEl": "ns::put(long)"}
# No option of the program: among the options, it says that the frames are named for a report.
FOR_REPORT = "for a report"
OPENING, CLOSING = "<([{", ">)]}"


class Named(NamedTuple):
    text: str
    line: str | None = None  # the FILE:LINE that was appended
    frame: Frame | None = None  # None for a root, a state or an event
    place_in_chain: int = 0  # 1 for `g` in a JIT's `f->g`
    is_root: bool = False


def plain_event(event):
    return re.sub(r":[ukhpP]{1,5}$", "", merged_event(event))


def merged_event(event):
    return re.sub(r"^cpu_(?:core|atom|lowpower)/(.*)/$", r"\1", event)


def outside_brackets(symbol):
    """The symbol with a NUL for each byte that lies between brackets."""
    depth, shown = 0, ""
    for index, byte in enumerate(symbol):
        depth -= byte in CLOSING and symbol[index - 1] != "-"
        shown += "\0" if depth else byte
        depth += byte in OPENING
    return shown


def without_arguments(name):
    start = re.search(r"(?<=[^ .:/])(?<!operator)\(\0*\)(?: const| volatile| ?&)*", outside_brackets(name))
    if not start:
        return name
    rest = name[start.end():]
    return name[:start.start()] + (without_arguments(rest) if rest.startswith("::") else "")


def native_names(symbol, is_java, is_raw):
    """One name, none, or those of a JIT's inline chain."""
    if symbol.isalnum():
        return [symbol]
    if re.fullmatch(r"\(\0*\)", outside_brackets(symbol)):
        return []
    names = [symbol]
    if not symbol.startswith("RegExp:"):
        arrows = [match.start() for match in re.finditer(r"(?<! )->", outside_brackets(symbol))]
        names = [symbol[start + 2:end] for start, end in zip([-2, *arrows], [*arrows, None])]
        names = names if is_raw else [without_arguments(name) for name in names]
    names = names if is_raw else [re.sub("[\"']", "", name) for name in names]
    names = [name.removeprefix("L") if is_java and "/" in name else name for name in names]
    return [name.replace(";", ":") for name in names]


def base_name(module):
    return module.removesuffix(" (deleted)").rpartition("/")[2]


def mark_of(module, options):
    name = base_name(module)
    if re.match(r"perf-\d+\.map$|jitted-.*\.so$|\[JIT", name):
        return "_[j]" if "--jit" in options or "--all" in options else ""
    if re.match(r"\[(?!unknown\]|heap\]|stack\]|anon)|vmlinux|.*\.ko(\.\w+)?$", name):
        return "_[k]" if "--kernel" in options or "--all" in options else ""
    return ""


def perf_frame(frame, is_java, options):
    if frame.symbol == "[unknown]":
        name = "unknown" if frame.module == "[unknown]" else base_name(frame.module)
        names = [f"[{name} <{frame.address:x}>]" if "--addrs" in options else f"[{name}]"]
    else:
        names = native_names(frame.symbol, is_java, "--raw-names" in options)
    if not names and FOR_REPORT in options:
        line = frame.line if "--srcline" in options else None
        return [Named(frame.symbol + (f":{line}" if line else ""), line, frame)]
    # The line is that of the innermost code.
    lines = [None] * (len(names) - 1) + [frame.line if "--srcline" in options else None]
    frames = [frame._replace(line=None, offset=None)] * (len(names) - 1) + [frame]
    return [Named(name + (f":{line}" if line else "") + ("_[i]" if index else mark_of(frame.module, options)),
                  line, frames[index], index) for index, (name, line) in enumerate(zip(names, lines))]


def java_frame(frame, options):
    *packages, class_name, method = frame.symbol.split(".")
    if "--shorten-pkgs" in options:
        packages = [package[0] for package in packages]
    line = frame.line if "--srcline" in options else None
    return [Named(".".join([*packages, class_name, method]) + (f":{line}" if line else ""), line, frame)]


def jfr_frame(frame, options):
    if frame.module or frame.symbol == "[truncated]":
        return [Named(frame.symbol + (mark_of(KERNEL, options) if frame.module == KERNEL else ""), None, frame)]
    named, = java_frame(frame, options)
    return [named._replace(text=named.text + (mark_of("[JIT]", options) if frame.address else ""))]


def pprof_frame(frame, options):
    line = frame.line if "--srcline" in options else None
    return [Named(frame.symbol.replace(";", ":") + (f":{line}" if line else "") + mark_of(frame.module, options),
                  line, frame)]


def dump_frame(frame, options):
    name = frame.symbol if "--raw-names" in options else without_arguments(frame.symbol)
    line = frame.line if "--srcline" in options else None
    return [Named((f"{frame.module}`" if frame.module else "") + name + (f":{line}" if line else ""), line, frame)]


def frame_names(format, frame, is_java, options):
    if format in DUMP_FORMATS:
        return dump_frame(frame, options)
    if format in PERF_FORMATS:
        return perf_frame(frame, is_java, options)
    if format == "jfr":
        return jfr_frame(frame, options)
    if format in JSON_FORMATS:
        line = frame.line if "--srcline" in options else None
        return [Named(frame.symbol.replace(";", ":") + (f":{line}" if line else ""), line, frame)]
    if format == "pprof":
        return pprof_frame(frame, options)
    return java_frame(frame, options) if format == "jstack" else [Named(frame.symbol, None, frame)]


def java_thread_name(thread, options):
    return (thread.comm if "--include-tid" in options else re.sub(r"-\d+$", "", thread.comm)).replace(";", ":")


def root_name(format, sample, options):
    """None if the stack has no root frame."""
    if format in JAVA_FORMATS and "--no-include-tname" not in options and "--no-comm" not in options:
        return java_thread_name(sample, options)
    if format not in PERF_FORMATS + DUMP_FORMATS or sample.comm is None or "--no-comm" in options:
        return None
    pid = "?" if sample.pid is None else sample.pid
    tid = "?" if sample.tid is None else sample.tid
    ids = f"-{pid}/{tid}" if "--tid" in options else f"-{pid}" if "--pid" in options else ""
    return (sample.comm if format in DUMP_FORMATS else sample.comm.replace(" ", "_")) + ids


def demangled(name, options):
    def replacement(match):
        return DEMANGLED[match[0]] if "--raw-names" in options else without_arguments(DEMANGLED[match[0]])

    return re.sub("^(" + "|".join(DEMANGLED) + ")", replacement, name)


def without_ids(name, is_root):
    name = re.sub(r"::h[0-9a-f]{16}|\.(constprop|isra|part|llvm)\.\d+|\.cold|^(JS|LazyCompile):[~*]", "", name)
    name = re.sub(r"(?<=\$\$Lambda)\$\d+[/+]0x[0-9a-f]+", "", name)
    if is_root:
        name = re.sub(r"-\d+$|/\d[^/]*$", "", name)
    return without_hex(name)


def without_hex(name):
    return re.sub(r"0x[0-9a-fA-F]+", "0x...", name)


def renamed(name, is_root, options):
    """Empty if the frame goes."""
    return renamed_symbol(name, is_root, options).replace(";", ":")


def renamed_symbol(name, is_root, options):
    if "--demangle" in options:
        name = demangled(name, options)
    if "--strip-ids" in options:
        name = without_ids(name, is_root)
    for rule in options.get("--rename", []):
        pattern, _, text = rule.rpartition("=")
        text = re.sub(r"\$([$\d])", lambda match: "$" if match[1] == "$" else rf"\g<{match[1]}>", text)
        name = re.sub(pattern, text, name, flags=re.ASCII)
    return without_hex(name) if "--strip-hex" in options else name


def without_mark(name):
    return re.sub(r"_\[[ijk]\]$", "", name)


def spellings(named):
    """A frame is known by its name with its source line, and without."""
    return {named.text, re.sub(r":[^:]+:\d+(?=(_\[[ijk]\])?$)", "", named.text) if named.line else named.text}


def matches(patterns, named):
    return any(re.search(pattern, text, re.ASCII) for pattern in patterns for text in spellings(named))
