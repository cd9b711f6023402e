"""Where foldstack is known to differ from the reference. Cases keep clear of these, unless --known-faults is given.

Whoever mends one removes it here, and the line that asks for it.
"""
KNOWN_FAULTS = {
    "patterns and lines": "with --srcline, a pattern does not match a frame's name without its :FILE:LINE",
    "chains in reports": "a report's filters see a JIT's inline chain as one frame, and `(idle)` as a frame",
    "recursion in reports": "--fold-recursion leaves calls from different places of a function in a report",
    "recursion in pictures": "--fold-recursion leaves `f` of a program above `f` of the kernel in a flame graph",
    "preempted in reports": "report --off-cpu gives a preempted thread the symbol [unknown], not [preempted]",
    "roots of mixed inputs": "--no-comm and --no-include-tname keep --strip-ids from the roots of other formats",
}
