#!/usr/bin/env python3
"""Measure `waypath generate` on shapes of model whose state space explodes: shapes.py WAYPATH [WORD].

With WORD, only the shapes whose names hold it. Time is that of the CPU, for the text that is printed by default. It is
the median of up to five runs. `Least` is the length of the shortest suite, worked out by hand.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from models import body

PATIENCE = 60


class Shape(NamedTuple):
    name: str
    lines: list[str]
    least: int | None
    criterion: str = "transitions"


def regions(count: int, *arrows: str) -> list[str]:
    """A parallel state with `arrows` in each region, where `#` stands for the region's number."""
    lines = [line.replace("#", str(number)) for number in range(count) for line in ("--", *arrows)]
    return ["[*] --> On", "state On {", *lines[1:], "}"]


def alarms(count: int, clear: str, *more: str) -> list[str]:
    return regions(count, "[*] --> Quiet#", "Quiet# --> Loud# : trip#", f"Loud# --> Quiet# : {clear}", *more)


def counters(count: int, top: int) -> list[str]:
    names = [f"n{number}" for number in range(count)]
    full = " && ".join(f"{name} == {top}" for name in names)
    return [
        *(f"' @var {name}: int 0..{top} = 0" for name in names),
        "[*] --> Filling",
        *(f"Filling --> Filling : add {name} [{name} < {top}] / {name} += 1" for name in names),
        f"Filling --> Full : seal [{full}]",
    ]


def account(balance: int) -> list[str]:
    return [
        "' @input amount: int 1..1000",
        "' @var balance: int 0..1000000 = 0",
        "[*] --> Open",
        "Open --> Open : pay in / balance += amount",
        "Open --> Open : draw [amount <= balance] / balance -= amount",
        f"Open --> Closed : close [balance == {balance}]",
    ]


def hub(pages: int) -> list[str]:
    arrows = ("Home --> Page# : open#", "Page# --> Home : back#")
    return ["[*] --> Home", *(arrow.replace("#", str(page)) for page in range(pages) for arrow in arrows)]


def ring(size: int) -> list[str]:
    return ["[*] --> S0", *(f"S{state} --> S{(state + 1) % size} : e{state}" for state in range(size))]


def shapes() -> Iterator[Shape]:
    muting = ("Loud# --> Muted# : mute", "Muted# --> Quiet# : clear")
    yield Shape("50 regions that share an event", alarms(50, "clear"), 51)
    yield Shape("50 regions that share two events", alarms(50, "clear", *muting), 103)
    yield Shape("6 counters to 20, and a guard on all", counters(6, 20), 121)
    yield Shape("a counter to 1,000,000", counters(1, 1_000_000), 1_000_001)
    yield Shape("a balance of 250,493 from amounts", account(250_493), 253)
    yield Shape("inferred eventflow on a hub of 5,000 arrows", hub(2500), None, "eventflow")
    yield Shape("50 independent regions", alarms(50, "clear#"), 100)
    yield Shape("500 independent regions", alarms(500, "clear#"), 1000)
    yield Shape("prime paths on `flat 3000`", [body("flat", 3000, 1)], None, "prime-paths")
    yield Shape("prime paths on a ring of 3,000 states", ring(3000), None, "prime-paths")


def run(command: list[str], output: Path) -> tuple[float, float] | None:
    """The seconds of CPU time and the megabytes at the peak, or None if the command fails."""
    with output.open("w") as sink:
        process = subprocess.Popen(["timeout", str(PATIENCE), *command], stdout=sink, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return None if process.returncode else (usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(folder: Path, waypath: str, shape: Shape) -> str:
    model, output = folder / "model.puml", folder / "output"
    model.write_text("\n".join(["@startuml", *shape.lines, "@enduml", ""]))
    runs: list[tuple[float, float]] = []
    while len(runs) < 5 and sum(seconds for seconds, _ in runs) < 5:
        figures = run([waypath, "generate", str(model), "--criterion", shape.criterion], output)
        if figures is None:
            return f"| {shape.name} | failed, or over {PATIENCE} s | | | | | |"
        runs.append(figures)
    with output.open() as lines:
        summary = next(line for line in lines if re.match(r"[\d,]+ tests?, ", line))
    steps = summary.split(", ", 1)[1].split()[0]
    unknown = re.search(r"\d+ unknown", summary)
    verdict = unknown[0] if unknown else "proved shortest" if "shortest possible" in summary else "all covered"
    time, memory = (statistics.median(column) for column in zip(*runs, strict=True))
    least, size = f"{shape.least:,}" if shape.least else "", output.stat().st_size / 1024
    cells = [shape.name, f"{time * 1000:,.0f} ms", f"{memory:.0f} MB", f"{size:,.0f} kB", steps, least, verdict]
    return f"| {' | '.join(cells)} |"


def main(folder: Path, waypath: str, word: str = "") -> None:
    print("| Shape | Time | Memory | Output | Steps | Least | Result |\n|---|---:|---:|---:|---:|---:|---|")
    for shape in shapes():
        if word in shape.name:
            print(measure(folder, waypath, shape), flush=True)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
