"""Generated captures of busy services, as perf's text, with the bursts that were planted in them."""
import bisect
import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

EPOCH = 5000.0


class Burst(NamedTuple):
    function: str
    start: float
    end: float


@dataclass(frozen=True)
class Service:
    """Each thread serves one request after another. A request is a handler, which calls shared helpers."""
    seconds: float = 6
    rate: int = 999
    threads: int = 2
    handlers: int = 12
    request: float = 0.001  # its mean length in seconds
    lengths: str = "exponential"  # or "fixed", "lognormal"
    busy: float = 1  # the rest of the time is idle samples
    weights_vary: bool = False
    loop: float = 0  # if set, the handlers take turns in a loop of so many sampling intervals
    comings_and_goings: bool = False  # a start-up, a shutdown, and further threads and programs that live for a while
    thread_per_request: bool = False
    phases: bool = False  # halfway, other handlers take over

    # How bursts are planted.
    carriers: str = "one"  # thread; "all" threads; a "relay" of them; a "sleeper" that does nothing else
    share: float = 1
    function: str = "rebuild_index"  # a handler's name makes it a function that is also usual
    every: float = 0  # seconds, if they are periodic


@dataclass
class Lane:
    comm: str
    tid: int
    start: float
    end: float
    stacks: Callable[[float], str | None]  # for rising times; None while it sleeps


def stack_text(*frames: str) -> str:
    return "".join(f"\t1000 {frame} (/srv/app)\n" for frame in reversed(frames)) + "\n"


IDLE = stack_text("cpu_startup_entry", "do_idle")
HELPERS = ["hash", "copy", "compare", "allocate"]


def requests(service: Service, chance: random.Random) -> Callable[[float], str | None]:
    """The handlers' frequencies follow Zipf's law."""
    totals = list(itertools.accumulate(1 / (rank + 2) for rank in range(service.handlers)))
    lengths: dict[str, Callable[[], float]] = {"exponential": lambda: chance.expovariate(1), "fixed": lambda: 1.0,
                                               "lognormal": lambda: chance.lognormvariate(-0.28, 0.75)}
    until, stacks = -1.0, [IDLE]

    def at(time: float) -> str:
        nonlocal until, stacks
        if service.loop:
            turn = (time * service.rate + chance.gauss(0, 0.01)) / service.loop % 1
            return stack_text("start", "serve", f"handler{int(turn * service.handlers)}")
        if time >= until:
            until = max(until, time - service.request)
            while until <= time:
                until += service.request * lengths[service.lengths]()
            number = bisect.bisect(totals, chance.random() * totals[-1])
            handler = f"{'late_' * (service.phases and time > service.seconds * 0.65)}handler{number}"
            stacks = [stack_text("start", "serve", handler), stack_text("start", "serve", handler, f"step{number}"),
                      stack_text("start", "serve", handler, HELPERS[number % 4])]
            if chance.random() > service.busy:
                stacks = [IDLE]
        return stacks[int(chance.random() * len(stacks))]
    return at


def plan(service: Service, chance: random.Random) -> list[Burst]:
    bursts, time = [], chance.uniform(0.7, 1.2)
    while time < service.seconds - 1:
        bursts.append(Burst(service.function, time, time + chance.uniform(0.1, 0.3)))
        time += service.every or chance.uniform(1, 2)
    return bursts


def with_bursts(usual: Callable[[float], str | None], index: int, service: Service, bursts: list[Burst],
                chance: random.Random, seed: int) -> Callable[[float], str | None]:
    starts = [burst.start for burst in bursts]
    stacks = [stack_text("start", "serve", "maintain", service.function, *callees)
              for callees in ((), ("sort_keys",), ("sort_keys", "compare"), ("hash",))]

    def at(time: float) -> str | None:
        number = bisect.bisect(starts, time) - 1
        if number < 0 or time >= bursts[number].end:
            return usual(time)
        turn = int(time / 0.01) if service.carriers == "relay" else number
        carries = service.carriers in ("all", "sleeper") or (turn * 7 + seed) % service.threads == index
        return chance.choice(stacks) if carries and chance.random() < service.share else usual(time)
    return at


def visitors(service: Service, chance: random.Random) -> Iterator[Lane]:
    for number, (start, end) in enumerate([(0, chance.uniform(0.1, 2)), (chance.uniform(2, 5), service.seconds),
                                           (3, 3 + chance.uniform(0.1, 0.3)), (1, chance.uniform(1.5, 4))]):
        stacks = [stack_text("start", f"job{number}", f"part{number}_{part}") for part in range(3)]

        def any_stack(_: float, stacks: list[str] = stacks) -> str:
            return chance.choice(stacks)
        yield Lane(chance.choice(["worker", "backup", "cron"]), 900 + number, start, end, any_stack)


def with_start_and_end(usual: Callable[[float], str | None], service: Service) -> Callable[[float], str | None]:
    def at(time: float) -> str | None:
        if time < 0.4:
            return stack_text("start", "link" if time < 0.08 else "load_config" if time < 0.25 else "warm_cache")
        return stack_text("start", "shut_down") if time > service.seconds - 0.2 else usual(time)
    return at


def capture(service: Service, seed: int, has_bursts: bool) -> tuple[str, list[Burst]]:
    chance = random.Random(f"{service} {seed} {has_bursts}")
    bursts = plan(service, chance) if has_bursts else []
    lanes = []
    for index in range(service.threads):
        stacks = requests(service, chance)
        if service.carriers != "sleeper":
            stacks = with_bursts(stacks, index, service, bursts, chance, seed)
        if service.comings_and_goings:
            stacks = with_start_and_end(stacks, service)
        lanes.append(Lane(f"worker-{index}", 100 + index, 0, service.seconds, stacks))
    if service.carriers == "sleeper":
        lanes.append(Lane("janitor", 99, 0, service.seconds,
                          with_bursts(lambda _: None, 0, service, bursts, chance, seed)))
    if service.comings_and_goings:
        lanes += visitors(service, chance)

    lines = []
    for cpu, lane in enumerate(lanes):
        phase = chance.random()
        for tick in range(int(lane.start * service.rate), int(lane.end * service.rate)):
            time = (tick + phase) / service.rate
            stack = lane.stacks(time)
            if stack is None:
                continue
            tid = lane.tid + 1000 * int(time / 0.04) * service.thread_per_request
            weight = int(chance.lognormvariate(13, 1)) if service.weights_vary else 1000000
            thread = "swapper 0" if stack is IDLE else f"{lane.comm} {tid}"
            lines.append(f"{thread} [{cpu:03}] {EPOCH + time:.6f}: {weight} cycles: \n{stack}")
    return "".join(lines), [Burst(name, EPOCH + start, EPOCH + end) for name, start, end in bursts]


PLAIN = Service()
SERVICES = {
    "2 threads": PLAIN,
    "99 Hz": replace(PLAIN, rate=99, seconds=30),
    "9,999 Hz": replace(PLAIN, rate=9999, threads=1, seconds=4),
    "10 minutes": replace(PLAIN, rate=249, threads=1, seconds=600, request=0.005),
    "5,000 handlers": replace(PLAIN, handlers=5000, request=0.005),
    "requests of 10 ms": replace(PLAIN, request=0.01),
    "requests of 30 ms, fixed": replace(PLAIN, request=0.03, lengths="fixed"),
    "requests of 5 ms, lognormal": replace(PLAIN, request=0.005, lengths="lognormal"),
    "loop in step with the sampler": replace(PLAIN, loop=1.0015, handlers=6),
    "weights that vary": replace(PLAIN, weights_vary=True),
    "70% idle": replace(PLAIN, busy=0.3, threads=4, request=0.003),
    "90% idle": replace(PLAIN, busy=0.1, threads=1, seconds=10),
    "85% idle, 2 handlers of 10 ms": replace(PLAIN, busy=0.15, threads=1, seconds=10, handlers=2, request=0.01),
    "starts and ends": replace(PLAIN, comings_and_goings=True),
    "two phases": replace(PLAIN, phases=True),
    "two phases, requests of 5 ms": replace(PLAIN, phases=True, handlers=3, request=0.005, seconds=10),
    "a thread per request": replace(PLAIN, thread_per_request=True, threads=4),
    "64 CPUs, burst in one": replace(PLAIN, threads=64, rate=499, seconds=3, request=0.003),
    "64 CPUs, burst moves": replace(PLAIN, threads=64, rate=499, seconds=3, carriers="relay"),
    "half of all threads' time": replace(PLAIN, threads=4, carriers="all", share=0.5),
    "a thread that wakes": replace(PLAIN, threads=8, rate=499, carriers="sleeper"),
    "a usual function": replace(PLAIN, function="handler5"),
    "a usual function, 99 Hz": replace(PLAIN, function="handler5", rate=99, seconds=30),
    "a usual function, requests of 5 ms": replace(PLAIN, function="handler5", request=0.005),
    "periodic, 30% of the time": replace(PLAIN, threads=1, every=0.67),
}
