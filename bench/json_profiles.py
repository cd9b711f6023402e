"""Large inputs in the JSON formats, and the time that they take beside that of only reading them."""
import json
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from inputs import write_once
from measure import FOLDSTACK, Contender, Summary, compare, same_text, summarise
from shapes import make_functions

NODE_BYTES, SAMPLE_BYTES = 190, 10


class CallTree:
    """As V8 writes it: nodes are numbered as samples first reach them, and listed depth first. A sample mostly
    lies near the one before it."""

    def __init__(self, nodes: int, samples: int):
        chance = self.chance = random.Random(1)
        self.names = [function.folded for function in make_functions(chance, 5000)]
        self.parents, self.functions = [0], [0]
        self.children: list[list[int]] = [[]]
        self.samples: list[int] = []
        depths = [0]
        while len(self.parents) < nodes:
            node = max(len(self.parents) - 1 - int(chance.expovariate(0.01)), 0)
            deepest = chance.randint(10, 70)
            while depths[node] > deepest:
                node = self.parents[node]
            for _ in range(chance.randint(1, 5)):
                self.children[node].append(len(self.parents))
                self.parents.append(node)
                self.children.append([])
                self.functions.append(int(len(self.names) * chance.random() ** 3))
                depths.append(depths[node] + 1)
                node = len(self.parents) - 1
            self.samples.append(node)
        first_visits, self.samples = self.samples, []
        for index, node in enumerate(first_visits):
            self.samples += [node, *chance.choices(first_visits[max(index - 5000, 0):index + 1:50] or [node],
                                                   k=samples // len(first_visits))]

    def stack(self, node: int) -> list[int]:
        functions = []
        while node:
            functions.append(self.functions[node])
            node = self.parents[node]
        return functions[::-1]

    def folded(self) -> Summary:
        sums: Counter[bytes] = Counter()
        for node, count in Counter(self.samples).items():
            sums[b";".join([self.names[function] for function in self.stack(node)])] += count
        return summarise(b"%s %d\n" % pair for pair in sorted(sums.items()))

    def cpuprofile(self) -> Iterator[bytes]:
        frames = [b'"%s","scriptId":"%d","url":"file:///srv/app/lib/part%d.js","lineNumber":%d,"columnNumber":%d'
                  % (name, index % 90, index % 90, index * 7, index % 31) for index, name in enumerate(self.names)]
        hits, waiting = Counter(self.samples), [0]
        while waiting:
            node = waiting.pop()
            waiting += reversed(self.children[node])
            frame = frames[self.functions[node]] if node else b'"(root)","scriptId":"0","url":"","lineNumber":-1'
            text = b'{"id":%d,"callFrame":{"functionName":%s},"hitCount":%d' % (node + 1, frame, hits[node])
            if self.children[node]:
                text += b',"children":[%s]' % b",".join(b"%d" % (child + 1) for child in self.children[node])
            if hits[node]:
                text += b',"positionTicks":[{"line":%d,"ticks":%d}]' % (self.functions[node] * 7 + 3, hits[node])
            yield (b"," if node else b'{"nodes":[') + text + b"}"
        yield b'],"startTime":5000000,"endTime":%d,"samples":' % (5000000 + 1100 * len(self.samples))
        yield compact([node + 1 for node in self.samples])
        yield b',"timeDeltas":%s}' % compact(self.chance.choices(range(950, 1150), k=len(self.samples)))

    def speedscope(self) -> Iterator[bytes]:
        frames = [{"name": name.decode(), "file": "/srv/app/main.py", "line": 7} for name in self.names]
        yield compact({"profiles": [{"type": "sampled", "name": "main", "unit": "seconds",
                                     "samples": list(map(self.stack, self.samples)),
                                     "weights": [0.01] * len(self.samples)}], "shared": {"frames": frames}})


def compact(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def call_tree_of(size: int, share_of_nodes: float) -> CallTree:
    return CallTree(int(size * share_of_nodes / NODE_BYTES), int(size * (1 - share_of_nodes) / SAMPLE_BYTES))


def compare_cpuprofile(folder: Path, rounds: int) -> None:
    """A compiler's profile is mostly nodes, and that of a server which ran for hours mostly samples."""
    for name, share_of_nodes in (("many-nodes", 0.85), ("many-samples", 0.1)):
        path, answer = folder / f"{name}.cpuprofile", folder / f"{name}.answer"
        if not answer.exists():
            tree = call_tree_of(200 * 10**6, share_of_nodes)
            write_once(path, tree.cpuprofile())
            want = tree.folded()
            answer.write_text(json.dumps([want.sha256, want.weight]))
        check = same_text(Summary(*json.loads(answer.read_text())))
        compare(path.name, path.stat().st_size, [Contender("wc -l", ["wc", "-l", str(path)]),
                                                 Contender("foldstack", [FOLDSTACK, str(path)], check)], rounds)
