"""Reads the data of an explorer, as explorer_columns.h describes it."""
import base64
import gzip
import json
import re
from collections import Counter, defaultdict, namedtuple
from itertools import accumulate

Row = namedtuple("Row", "stack weight tick lane")


def take_number(data, at):
    number = shift = 0
    while data[at] > 127:
        number, shift, at = number | data[at] - 128 << shift, shift + 7, at + 1
    return number | data[at] << shift, at + 1


def split_numbers(data):
    at = 0
    while at < len(data):
        number, at = take_number(data, at)
        yield number


def split_texts(data):
    at = 0
    while at < len(data):
        length, at = take_number(data, at)
        yield data[at:at + length]
        at += length


class Explorer:
    """Names are bytes, decoded as Latin-1."""

    def __init__(self, html):
        packed = re.search(rb'(?s)<script id="data"[^>]*>(.*)</script>', html)[1]
        parts = list(split_texts(gzip.decompress(base64.b64decode(packed))))
        self.columns = dict(zip(map(bytes.decode, parts[::2]), parts[1::2]))
        self.about = json.loads(self.columns["about"])

    def numbers(self, name):
        return list(split_numbers(self.columns[name]))

    def texts(self, name):
        return [text.decode("latin-1") for text in split_texts(self.columns[name])]

    def leaves(self):
        names, counts = self.texts("names"), self.numbers("child_counts")
        new, callees = iter(self.numbers("new_callees")), defaultdict(list)
        wanted, stacks, path = set(accumulate(self.numbers("leaf_node_steps"))), {0: ""}, [[0, counts[0]]]
        for node, code in enumerate(self.numbers("callees"), 1):
            while not path[-1][1]:
                path.pop()
            path[-1][1] -= 1
            known = callees[path[-1][0]]
            known += [] if code else [next(new)]
            path.append([known[code - 1], counts[node]])
            if node in wanted:
                stacks[node] = ";".join(names[name] for name, _ in path[1:])
        return [stacks[node] for node in accumulate(self.numbers("leaf_node_steps"))]

    def rows(self, column="weights"):
        leaves, weights = self.leaves(), self.numbers(column)
        zeros = [0] * len(weights)
        return [Row(leaves[leaf], *rest) for leaf, *rest in zip(
            self.numbers("leaves") or range(len(leaves)), weights, accumulate(self.numbers("tick_steps") or zeros),
            self.numbers("lanes") or zeros, strict=True)]

    def weights(self, column="weights"):
        sums = Counter()
        for row in self.rows(column):
            sums[row.stack] += row.weight
        return sums
