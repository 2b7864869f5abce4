"""Prints, as JSON, the peers' versions and the best single-precision matrix product's GFLOP/s."""

import json
import timeit
from importlib.metadata import version

import numpy as np

ORDER, TRIES = 2048, 10


def main() -> None:
    a, b = np.ones((2, ORDER, ORDER), dtype=np.float32)
    seconds = min(timeit.repeat(lambda: a @ b, number=1, repeat=TRIES))
    peak = 2 * ORDER**3 / seconds / 1e9
    print(json.dumps({"peak": peak, "onedal": version("scikit-learn-intelex")}))


if __name__ == "__main__":
    main()
