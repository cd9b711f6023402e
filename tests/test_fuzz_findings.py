"""Each fuzzer passes its seeds, and every input that it once failed on."""
import pytest
from fuzzing import FOUND, TARGETS, program_of, start, write_seeds


@pytest.mark.parametrize("target", TARGETS)
def test_replay(target, tmp_path):
    write_seeds(target, tmp_path)
    inputs = [*tmp_path.iterdir(), *FOUND.glob(f"{target}/*")]
    done = start(program_of(target), *inputs)
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("\nExecuted ") == len(inputs) > 0
