"""A check takes a Case, draws inputs and options, and raises Mismatch if foldstack and the reference differ."""
import shlex
import shutil
import tempfile
from pathlib import Path

from ..case import Case, Mismatch
from . import (batch, bursts, collapse, diff, explorer, exports, flamegraph, focus, history, queries, report, runs,
               verdict)

CHECKS = {
    "collapse": collapse.check,
    "time-order": collapse.check_time_order,
    "report": report.check,
    "focus": focus.check,
    "focus-picture": focus.check_picture,
    "source": focus.check_source,
    "diff": diff.check,
    "verdict": verdict.check,
    "runs": runs.check,
    "bursts": bursts.check,
    "batch": batch.check,
    "trend": history.check_trend,
    "folder-verdict": history.check_verdict,
    "queries": queries.check,
    "flamegraph": flamegraph.check,
    "explorer": explorer.check,
    "exports": exports.check,
}


def try_case(name, seed, binary, is_large=False):
    """Returns None, or an account of the failure. Only then do the case's files stay."""
    folder = Path(tempfile.mkdtemp(prefix=f"foldstack-{name}-{seed}-"))
    case = Case(name, seed, is_large, binary, folder)
    repeat = (f"scripts/test-reference {name} --seed {seed} --cases 1 --binary {shlex.quote(str(binary))}"
              + " --large" * is_large)
    try:
        CHECKS[name](case)
    except Mismatch as mismatch:
        return "\n".join([f"{name}, seed {seed}: {mismatch}", "The case ran:", f"  cd {shlex.quote(str(case.folder))}",
                          *(f"  {command}" for command in case.commands), "To repeat it:", f"  {repeat}"])
    except Exception as error:
        raise RuntimeError(f"the check broke down; to repeat it: {repeat}") from error
    shutil.rmtree(case.folder)
    return None
