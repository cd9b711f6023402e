"""Reads a flame graph as a viewer with no script does."""
import random
import re
from collections import namedtuple
from xml.etree import ElementTree

from program import run

SVG = "{http://www.w3.org/2000/svg}"
Frame = namedtuple("Frame", "name details x y width fill label look")
HOSTILE_NAMES = [b"</script><script>alert(1)</script>", b"a]]>b", b"x&amp<y>'\"", b"bell\x07\x1b[31m", b"bad\xff\xc3",
                 "日本語\uffff".encode()]
HOSTILE_AS_TEXT = ["</script><script>alert(1)</script>", "a]]>b", "x&amp<y>'\"", "bell\ufffd\ufffd[31m",
                   "bad\ufffd\ufffd", "日本語\ufffd"]


def frames_of(svg):
    frames = []
    for group in ElementTree.fromstring(svg).find(f"{SVG}g[@class='frames']"):
        name, details = re.fullmatch(r"(?s)(.*) \((.*)\)", group.findtext(f"{SVG}title")).groups()
        box = group.find(f"{SVG}rect").attrib
        frames.append(Frame(name, details, float(box["x"]), float(box["y"]), float(box["width"]), box["fill"],
                            group.findtext(f"{SVG}text"), group.get("class", "")))
    return frames


def parts_of(svg, name):
    return [part for part in ElementTree.fromstring(svg).iter() if name in part.get("class", "").split()]


def texts_of(svg, name):
    return ["".join(part.itertext()) for part in parts_of(svg, name)]


def detailed_stacks(seed):
    """More than a picture lists, as many of their names are long. Some recur."""
    chance = random.Random(seed)
    return [([f"f{chance.randrange(6)}" for _ in range(chance.randrange(1, 5))] +
             [f"rare{chance.randrange(10**6)}_{'x' * 900}", f"g{chance.randrange(40)}"][:chance.choice([0, 1, 2, 2])],
             3 * int(chance.paretovariate(1.5) * 10)) for _ in range(5000)]


def folded_text(stacks):
    return "".join(f"{';'.join(frames)} {' '.join(map(str, weights))}\n" for frames, *weights in stacks)


def draw(text, *arguments):
    """The frames by name. Of two with one name, the later is kept."""
    return {frame.name: frame for frame in frames_of(run("flamegraph", *arguments, stdin=text).stdout)}
