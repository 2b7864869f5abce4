"""Prints the timing file of an imaginary run that follows Amdahl's law exactly.

Usage: made_up_run.py RANKS ROWS SLOWNESS [KEY=JSON]...

On one rank, 1000 rows take 10 s, of which 1 s is serial and does not grow with the rows.
"""

import json
import sys

ranks, rows, slowness = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
serial, shared = slowness, slowness * 0.009 * rows / ranks
nothing, others = [0] * ranks, ranks - 1


def phase(name, computation, communication, synchronization, **more):
    times = {"communication": communication, "synchronization": synchronization}
    return {"name": name, "computation": computation, **times, **more}


work = {"calls": 40, "bytes": 2500000, "flops": 18e9, "kernel_entries": rows * (1e6 + 1e5 * others)}
update = phase("update", [0.8 * shared] * ranks, nothing, nothing)
run = {
    "format": 1,
    "run_id": f"{ranks * 1000 + round(100 * slowness):016x}",
    "tool": "svm_train",
    "command": "svm_train -c 4 made.up",
    "settings": "-c 4",
    "data": "made.up",
    "device": "cpu",
    "version": "1.0.0",
    "ranks": ranks,
    "threads": 1,
    "wall_seconds": serial + shared,
    "hosts": [f"node{rank}" for rank in range(ranks)],
    "rows": [rows // ranks] * ranks,
    "peak_memory_bytes": [80 << 20] * ranks,
    "phases": [
        phase("read", [serial] + [0] * others, nothing, [0] + [serial] * others),
        phase("finish", [0.9 * shared] * ranks, [0.1 * shared] * ranks, nothing, **work)
        | {"rounds": 10 + ranks, "phases": [update]},
    ],
}
for change in sys.argv[4:]:
    key, value = change.split("=", 1)
    run[key] = json.loads(value)
print(json.dumps(run))
