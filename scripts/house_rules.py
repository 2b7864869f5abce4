"""Usage: house_rules.py [ROOT]

Checks the shape of the C sources under ROOT/include and ROOT/src: a folder includes only the layers
below it, no modules include each other in a circle, and no struct, union or enum tag is defined
twice. A module is the files of one folder whose names agree up to the first dot.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# What each folder may include besides itself and the public headers.
BELOW_LEARN = {"core", "parallel", "backend", "io", "solver"}
MAY_INCLUDE: dict[str, set[str]] = {
    "include": set(),
    "core": set(),
    "parallel": {"core"},
    "backend": {"core"},
    "mpi": {"core", "parallel"},
    "io": {"core", "parallel"},
    "solver": {"core", "parallel", "backend"},
    "learn": BELOW_LEARN,
    "api": BELOW_LEARN | {"learn"},
    "report": {"core", "io"},
    "cli": {"core", "parallel", "io", "api", "report", "mpi"},
}
# What a folder may not reach even by way of other headers. "MPI" is mpi.h itself.
NUMERICS = {"backend", "solver", "learn"}
MAY_NOT_REACH: dict[str, set[str]] = {
    **{folder: {"MPI"} for folder in MAY_INCLUDE.keys() - {"include", "mpi"}},
    "report": NUMERICS | {"MPI"},
    "cli": NUMERICS | {"MPI"},
}

SUFFIXES = {".c", ".h", ".cu", ".cuh"}
COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\')|/\*.*?\*/|//[^\n]*', re.DOTALL)
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
TAG = re.compile(r"\b(?:struct|union|enum)\s+(\w+)\s*\{")
MPI_HEADER = Path("mpi.h")

Graph = dict[Path, set[Path]]


def read_sources(root: Path) -> dict[Path, str]:
    """The text of each source without its comments, by its path from the root."""
    paths = sorted(path for top in ("include", "src") for path in (root / top).rglob("*"))
    return {
        path.relative_to(root): COMMENT.sub(lambda match: match[1] or " ", path.read_text())
        for path in paths
        if path.suffix in SUFFIXES
    }


def include_graph(sources: dict[Path, str]) -> Graph:
    known = sources.keys() | {MPI_HEADER}
    return {
        path: known
        & {
            folder / name
            for name in INCLUDE.findall(text)
            for folder in (path.parent, Path("src"), Path("include"), Path())
        }
        for path, text in sources.items()
    }


def layer_of(path: Path) -> str:
    return "MPI" if path == MPI_HEADER else path.parts[path.parts[0] == "src"]


def reached_from(graph: Graph, start: Path) -> set[Path]:
    reached, waiting = {start}, [start]
    while waiting:
        new = graph.get(waiting.pop(), set()) - reached
        reached |= new
        waiting += new
    return reached


def layer_faults(graph: Graph) -> Iterator[str]:
    for path, headers in graph.items():
        layer = layer_of(path)
        if layer not in MAY_INCLUDE:
            yield f"{path}: {layer}/ has no place among the layers"
            continue
        for header in sorted(headers):
            reached = {layer_of(other) for other in reached_from(graph, header)}
            if layer_of(header) not in MAY_INCLUDE[layer] | {layer, "include", "MPI"}:
                yield f"{path}: {layer}/ may not include {header}"
            elif barred := reached & MAY_NOT_REACH.get(layer, set()):
                yield f"{path}: {layer}/ may not reach {min(barred)}, as it does by {header}"


def module_of(path: Path) -> str:
    return str(path.with_name(path.name.split(".")[0]))


def circles(graph: Graph) -> Iterator[str]:
    uses: dict[str, list[str]] = defaultdict(list)
    for path, headers in graph.items():
        own = module_of(path)
        uses[own] = sorted({*uses[own], *map(module_of, headers)} - {own})
    while True:
        try:
            TopologicalSorter(uses).prepare()
            return
        except CycleError as error:
            circle = error.args[1][::-1]
            yield f"a circle of includes: {' -> '.join(circle)}"
            uses[circle[0]].remove(circle[1])


def repeated_tags(sources: dict[Path, str]) -> Iterator[str]:
    places: dict[str, list[str]] = defaultdict(list)
    for path, text in sources.items():
        for tag in TAG.findall(text):
            places[tag].append(str(path))
    for tag, paths in sorted(places.items()):
        if len(paths) > 1:
            yield f"the tag {tag} is defined in {' and '.join(paths)}"


def main(root: Path) -> str | None:
    sources = read_sources(root)
    if not sources:
        return f"{root}: there are no sources"
    graph = include_graph(sources)
    return "\n".join([*layer_faults(graph), *circles(graph), *repeated_tags(sources)]) or None


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else ".")))
