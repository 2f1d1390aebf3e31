#!/usr/bin/env python3
"""Print a synthetic PlantUML model: models.py flat|regions|diamonds SIZE [SEED].

flat N      N states in a ring, each with two more random transitions; low-numbered states are entered more often
regions N   N parallel regions, each a ring of four states
diamonds N  an activity of N two-way decisions in a row
"""

import random
import sys

Edge = tuple[int, int]


def flat_edges(size: int, seed: int = 1) -> list[Edge]:
    draw = random.Random(seed).random
    targets = [((state + 1) % size, int(size * draw()), int(size * draw() ** 2)) for state in range(size)]
    return [(state, target) for state, three in enumerate(targets) for target in three]


def body(family: str, size: int, seed: int) -> str:
    if family == "flat":
        arrows = (f"S{a} --> S{b} : e{number}" for number, (a, b) in enumerate(flat_edges(size, seed)))
        return "[*] --> S0\n" + "\n".join(arrows)
    if family == "regions":
        rings = (
            f"[*] --> R{r}_0\n" + "".join(f"R{r}_{s} --> R{r}_{(s + 1) % 4} : r{r}e{s}\n" for s in range(4))
            for r in range(size)
        )
        return "[*] --> Running\nstate Running {\n" + "--\n".join(rings) + "}"
    if family == "diamonds":
        decision = "if (Question {0}?) then (yes)\n:Accept {0};\nelse (no)\n:Reject {0};\nendif\n"
        return "start\n" + "".join(map(decision.format, range(size))) + "stop"
    raise SystemExit(__doc__)


def plantuml(family: str, size: int, seed: int = 1) -> str:
    return f"@startuml\n{body(family, size, seed)}\n@enduml\n"


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        raise SystemExit(__doc__)
    sys.stdout.write(plantuml(sys.argv[1], *map(int, sys.argv[2:])))
