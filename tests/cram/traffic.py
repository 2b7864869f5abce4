"""Holds a timing file's messages and bytes against the formulas of docs/solver.md."""

import json
import sys
from pathlib import Path


def phase(parent, name):
    return next(child for child in parent["phases"] if child["name"] == name)


def main(path, rank, entries):
    run = json.loads(Path(path).read_text())
    row = 8 + 12 * entries
    order = rank + 1
    finish = phase(run, "finish")
    rounds = finish["rounds"]
    blocks = range(0, rank, 32)
    working_set = 512 * (row + 64)
    factor = phase(run, "factor")
    calls, size = 2 + 3 * len(blocks), sum(33000 + 128 * (row + 8 + 4 * p) for p in blocks)
    if factor["calls"] != calls or not 0.75 < factor["bytes"] / size < 1.25:
        print("factor", factor["calls"], factor["bytes"], "against", calls, size)
    interior_point = phase(run, "interior_point")
    smoothing = phase(interior_point, "smoothing")
    for key in "calls", "bytes", "rounds":
        interior_point[key] -= smoothing[key]
    for found, least, most in (smoothing, 3, 7), (interior_point, 11, 22):
        calls, size = (found[key] / found["rounds"] for key in ("calls", "bytes"))
        if not least <= calls <= most or not 0.75 < size / (4 * order * (order + 9)) < 1.3:
            print(found["name"], calls, size, "against", least, "to", most)
    parts = [phase(finish, name) for name in ("select", "blocks", "update")]
    calls, size = (sum(part[key] for part in parts) / rounds for key in ("calls", "bytes"))
    if calls != 4 or not 0.1 < size / working_set < 1.5:
        print("a round", calls, size, "against 4 and", working_set)


main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
