"""Print the least steps that take every transition of `flat SIZE`, by OR-Tools. It plans no tests."""

import sys
from pathlib import Path

from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

sys.path.insert(0, str(Path(__file__).parent.parent))
from models import flat_edges

size = int(sys.argv[1])
edges = flat_edges(size)
surplus = [0] * size
repeats = SimpleMinCostFlow()
for source, target in edges:
    repeats.add_arc_with_capacity_and_unit_cost(source, target, len(edges), 1)
    surplus[source] -= 1
    surplus[target] += 1
for state, amount in enumerate(surplus):
    # A test may stop anywhere, and the next one starts in state 0 for nothing.
    repeats.add_arc_with_capacity_and_unit_cost(state, 0, len(edges), 0)
    repeats.set_node_supply(state, amount)
if repeats.solve() != repeats.OPTIMAL:
    raise SystemExit("no solution")
print(len(edges) + repeats.optimal_cost())
