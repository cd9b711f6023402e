"""Random cases against tests/reference/. scripts/test-reference runs more of them, and repeats one."""
import pytest
from program import COMMANDS, RELEASE, TINY
from reference.checks import CHECKS, try_case

SEEDS = 48
PARTS = 2  # so that the processes of pytest share the work
LARGE_CASES = [("time-order", 0), ("collapse", 1), ("diff", 1), ("batch", 3)]


def test_every_command_has_a_check():
    assert set(COMMANDS) <= set(CHECKS)


@pytest.mark.parametrize("part", range(PARTS))
@pytest.mark.parametrize("name", CHECKS)
def test_small_profiles_with_tiny_thresholds(name, part):
    for seed in range(part, SEEDS, PARTS):
        if failure := try_case(name, seed, TINY):
            pytest.fail(failure, pytrace=False)


@pytest.mark.parametrize("name, seed", LARGE_CASES)
def test_large_profiles_in_the_release(name, seed):
    if failure := try_case(name, seed, RELEASE, is_large=True):
        pytest.fail(failure, pytrace=False)
