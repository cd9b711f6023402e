"""Reads pprof and speedscope files."""
import gzip
import json
from collections import Counter, defaultdict


def take_varint(data):
    number = shift = 0
    for byte in data:
        number |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            return number
    return None


def packed(data):
    rest = iter(data)
    return list(iter(lambda: take_varint(rest), None))


def fields(data):
    found, rest = defaultdict(list), iter(data)
    for key in iter(lambda: take_varint(rest), None):
        value = take_varint(rest)
        found[key >> 3].append(bytes(next(rest) for _ in range(value)) if key & 7 == 2 else value)
    return found


def read_pprof(data):
    profile = fields(gzip.decompress(data))
    strings = [text.decode() for text in profile[6]]
    functions = {function[1][0]: strings[function[2][0]] for function in map(fields, profile[5])}
    names = {place[1][0]: functions[fields(place[4][0])[1][0]] for place in map(fields, profile[4])}
    stacks = Counter()
    for entry in map(fields, profile[2]):
        stacks[";".join(names[place] for place in reversed(packed(entry[1][0])))] += packed(entry[2][0])[-1]
    return stacks, [(strings[kind[1][0]], strings[kind[2][0]]) for kind in map(fields, profile[1])]


def read_speedscope(data):
    file = json.loads(data)
    names = [frame["name"] for frame in file["shared"]["frames"]]
    assert all(profile["endValue"] == sum(profile["weights"]) for profile in file["profiles"])
    return {profile["name"]: [(";".join(names[index] for index in stack), weight)
                              for stack, weight in zip(profile["samples"], profile["weights"], strict=True)]
            for profile in file["profiles"]}
