"""Finding, generating and cutting the data files. None is ever held whole: see processes.Run."""

import sys
import zlib
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cases import Case
from processes import RunError, run
from shapes import SHAPES

HERE = Path(__file__).resolve().parent


def count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)


def write_halves(images: Path, halves: Path) -> None:
    """Classes 0 to 4 against the rest."""
    with images.open("rb") as source, halves.open("wb") as target:
        for line in source:
            label, features = line.split(b" ", 1)
            target.write((b"1 " if int(label) < 5 else b"-1 ") + features)


def write_cut(whole: Path, cut: Path, first: int | None, most: int | None) -> None:
    """Of the first rows, evenly spaced ones, since some files are sorted by label."""
    total = min(count_lines(whole), first or sys.maxsize)
    count = min(total, most or total)
    with whole.open("rb") as source, cut.open("wb") as target:
        for k, line in enumerate(islice(source, total)):
            if -k * count % total < count:  # k is the floor of a multiple of total / count
                target.write(line)


@dataclass(frozen=True)
class DataSets:
    given: Path | None
    generated: Path  # kept from run to run
    scratch: Path
    max_rows: int | None

    def generate(self, name: str, part: str) -> Path:
        """The files are named after what made them, so that stale ones are never used."""
        recipe = repr(SHAPES[name]).encode() + (HERE / "generate.py").read_bytes()
        stem = self.generated / f"{name}-{zlib.crc32(recipe):08x}"
        if not stem.with_suffix(".test").exists():
            self.generated.mkdir(parents=True, exist_ok=True)
            files = stem.with_suffix(".train"), stem.with_suffix(".test")
            run([sys.executable, "-B", HERE / "generate.py", name, *files])
        return stem.with_suffix(f".{part}")

    def whole(self, name: str, part: str) -> Path:
        for folder in filter(None, (HERE.parent / "data", self.given, self.scratch)):
            if (path := folder / f"{name}.{part}").exists():
                return path
        if name in SHAPES:
            return self.generate(name, part)
        if name != "halves":
            raise RunError(f"the folder of data sets must hold {name}.{part}")
        write_halves(self.whole("fashion20k", part), path)
        return path

    def file(self, case: Case, part: str = "train", first: int | None = None) -> Path:
        """The case's train or test file, or its first rows."""
        whole = self.whole(case.data, part)
        limits = self.max_rows, case.rows if part == "train" else None
        most = min(filter(None, limits), default=None)
        if not (first or most):
            return whole
        cut = self.scratch / f"{case.data}.{first}.{most}.{part}"
        if not cut.exists():
            write_cut(whole, cut, first, most)
        return cut
