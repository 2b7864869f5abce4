"""Checks that a slow link's time went to communication.

Usage: compare.py FREE.json SLOW.json BYTES_SENT BITS_PER_SECOND
"""

import json
import sys
from pathlib import Path

free, slow = (json.loads(Path(name).read_text()) for name in sys.argv[1:3])
wire_seconds = 8 * int(sys.argv[3]) / int(sys.argv[4])


def seconds(run, activity):
    return sum(sum(phase[activity]) for phase in run["phases"]) / run["ranks"]


added = {
    activity: seconds(slow, activity) - seconds(free, activity)
    for activity in ("computation", "communication", "synchronization")
}
print(f"\nAt the slow rate, the first host's bytes take {wire_seconds:.2f} s. On the mean rank:")
for activity, change in added.items():
    print(f"  {activity:16} {change:+.2f} s")

assert slow["hosts"] == ["first", "second"], slow["hosts"]
assert added["communication"] > 0.5 * wire_seconds, "the link's time is not in communication"
assert added["communication"] > 4 * added["synchronization"], "too much counts as waiting"
print("The slow link appears as communication.")
