"""Writes the table and the chart of the manual's page on performance."""
import math
from html import escape
from pathlib import Path
from typing import NamedTuple

from measure import Contender

START, END = "<!-- bench/run.py shapes --page writes this. -->\n", "<!-- It ends here. -->\n"
CHART = "images/performance.svg"


class Tool(NamedTuple):
    name: str
    label: str
    colour: str


TOOLS = [Tool("foldstack", "foldstack", "#d55e00"), Tool("inferno-collapse-perf", "inferno", "#0072b2"),
         Tool("stackcollapse-perf.pl", "Perl script", "#009e73"), Tool("wc -l", "wc -l", "#888888")]


class Row(NamedTuple):
    title: str
    size: int
    timed: list[Contender]

    def find(self, tool: Tool) -> Contender | None:
        return next((contender for contender in self.timed if contender.name == tool.name), None)


def table(rows: list[Row], tools: list[Tool]) -> str:
    lines = [["Input", *(tool.label for tool in tools), "Times inferno"], ["---"] * (len(tools) + 2)]
    for row in rows:
        results = [row.find(tool) for tool in tools]
        cells = [f"{it.seconds:.{2 if it.seconds < 10 else 0}f} s, {it.peak_bytes / 1e6:.0f} MB" if it else "no figure"
                 for it in results]
        ours, inferno = map(row.find, TOOLS[:2])
        ratio = f"{inferno.seconds / ours.seconds:.1f}" if ours and inferno else ""
        lines.append([f"`{row.title}`, {row.size / 1e9:.1f} GB", *cells, ratio])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>\n'


def panel(left: int, title: str, tools: list[Tool], values: list[list[float | None]]) -> str:
    """A dot for each tool in each row, on a logarithmic scale."""
    known = [math.log10(value) for row in values for value in row if value]
    low, high, bottom = math.floor(min(known)), math.floor(max(known)) + 1, 62 + 24 * len(values)

    def x_of(exponent: float) -> float:
        return left + 340 * (exponent - low) / (high - low)

    svg = text(left + 170, 52, title)
    for exponent in range(low, high + 1):
        svg += f'<path d="M{x_of(exponent):.0f} 62V{bottom}" stroke="#ddd"/>\n'
        svg += text(x_of(exponent), bottom + 16, f"{10 ** exponent:,}")
    for index, row in enumerate(values):
        svg += f'<path d="M{left} {74 + 24 * index}h340" stroke="#eee"/>\n'
        svg += "".join(f'<circle cx="{x_of(math.log10(value)):.0f}" cy="{74 + 24 * index}" r="5" '
                       f'fill="{tool.colour}" fill-opacity=".85"/>\n' for tool, value in zip(tools, row) if value)
    return svg


def chart(rows: list[Row], tools: list[Tool]) -> str:
    results = [[row.find(tool) for tool in tools] for row in rows]
    svg = (f'<svg xmlns="http://www.w3.org/2000/svg" width="910" height="{90 + 24 * len(rows)}" '
           'font-family="sans-serif" font-size="13">\n<rect width="100%" height="100%" fill="#fff"/>\n')
    for index, tool in enumerate(tools):
        svg += f'<circle cx="{290 + 120 * index}" cy="18" r="5" fill="{tool.colour}"/>\n'
        svg += text(300 + 120 * index, 22, tool.label, "start")
    svg += "".join(text(120, 78 + 24 * index, row.title, "end") for index, row in enumerate(rows))
    svg += panel(135, "MB of input per second", tools,
                 [[row.size / 1e6 / it.seconds if it else None for it in timed]
                  for row, timed in zip(rows, results)])
    svg += panel(535, "Peak memory in MB", tools,
                 [[it.peak_bytes / 1e6 if it else None for it in timed] for timed in results])
    return svg + "</svg>\n"


def write_page(page: Path, rows: list[Row]) -> None:
    before, _, rest = page.read_text().partition(START)
    if END not in rest:
        raise SystemExit(f"{page} has no place for the table")
    tools = [tool for tool in TOOLS if any(row.find(tool) for row in rows)]
    (page.parent / CHART).parent.mkdir(exist_ok=True)
    (page.parent / CHART).write_text(chart(rows, tools))
    page.write_text(f"{before}{START}\n![The table below, as a chart]({CHART})\n\n{table(rows, tools)}\n{END}"
                    f"{rest.partition(END)[2]}")
