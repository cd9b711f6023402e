"""Reads a flame graph as a viewer with no script does."""
import re
from collections import namedtuple
from xml.etree import ElementTree

from program import run

SVG = "{http://www.w3.org/2000/svg}"
Frame = namedtuple("Frame", "name details x y width fill label")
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
                            group.findtext(f"{SVG}text")))
    return frames


def draw(text, *arguments):
    """The frames by name. Of two with one name, the later is kept."""
    return {frame.name: frame for frame in frames_of(run("flamegraph", *arguments, stdin=text).stdout)}
