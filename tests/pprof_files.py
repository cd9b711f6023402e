"""Builds pprof profiles. A message is a list of fields, each a number with an integer, bytes, or another message."""


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def encode(message):
    parts = []
    for number, value in message:
        if isinstance(value, int):
            parts += [varint(number << 3), varint(value)]
        else:
            body = value if isinstance(value, bytes) else encode(value)
            parts += [varint(number << 3 | 2), varint(len(body)), body]
    return b"".join(parts)


class Profile:
    """Each character of a string stands for a byte. Ids go up by `id_step`."""

    def __init__(self, *types, default=None, id_step=1, is_packed=True):
        self.id_step, self.is_packed = id_step, is_packed
        self.strings, self.ids, self.fields = {"": 0}, {}, []
        for name, unit in types or [("cpu", "nanoseconds")]:
            self.fields.append((1, [(1, self.string(name)), (2, self.string(unit))]))
        if default:
            self.fields.append((14, self.string(default)))

    def string(self, text):
        return self.strings.setdefault(text, len(self.strings))

    def entry(self, table, *fields):
        """The id of the table's entry with these fields, which is added if it is new."""
        ids, body = self.ids.setdefault(table, {}), encode(fields)
        if body not in ids:
            ids[body] = (len(ids) + 1) * self.id_step
            self.fields.append((table, encode([(1, ids[body])]) + body))
        return ids[body]

    def mapping(self, path, start=0, offset=0, build_id=""):
        return self.entry(3, (2, start), (3, start + 2**24), (4, offset), (5, self.string(path)),
                          (6, self.string(build_id)))

    def line(self, name, file="", number=0):
        return [(1, self.entry(5, (2, self.string(name)), (4, self.string(file)))), (2, number)]

    def location(self, *lines, mapping=0, address=0):
        """The lines go from the outermost function to the one that is inlined deepest."""
        return self.entry(4, (2, mapping), (3, address), *((4, line) for line in reversed(lines)))

    def sample(self, stack, *values, **labels):
        """The stack goes from the root to the leaf, and has names or ids of locations."""
        ids = [self.location(self.line(frame)) if isinstance(frame, str) else frame for frame in reversed(stack)]
        fields = ([(1, b"".join(map(varint, ids))), (2, b"".join(map(varint, values)))] if self.is_packed else
                  [(1, number) for number in ids] + [(2, value) for value in values])
        for key, value in labels.items():
            content = (3, value) if isinstance(value, int) else (2, self.string(value))
            fields.append((3, [(1, self.string(key)), content]))
        self.fields.append((2, fields))
        return self

    def bytes(self, has_strings_first=False):
        strings = [(6, text.encode("latin-1")) for text in self.strings]
        return encode(strings + self.fields if has_strings_first else self.fields + strings)


def with_everything():
    """Labels, sparse ids, an address to look up and a pattern of frames to drop, which Go's profiles lack."""
    profile = Profile(("samples", "count"), ("wall", "ms"), id_step=3, is_packed=False)
    address = profile.location(mapping=profile.mapping("/srv/demo/forks", 0x400000), address=0x401010)
    inlined = profile.location(profile.line("serve", "a.c", 3), profile.line("parse", "b.h", 9))
    profile.fields.append((7, profile.string("malloc|free")))
    return profile.sample(["main", inlined, "malloc"], 2, 20, comm="app", tid=7).sample([address], 1, 10, route="/")
