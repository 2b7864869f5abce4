"""What is measured, and the targets."""

from dataclasses import dataclass, field, replace
from itertools import product


@dataclass(frozen=True)
class Case:
    name: str
    data: str  # NAME.train and NAME.test
    flags: str
    target: float = 1  # times faster than the peer
    rows: int | None = None  # take only so many training rows
    predicts: bool = False  # whether prediction is timed

    @property
    def values(self) -> dict[str, str]:
        """The flags that have a value."""
        words = [word for word in self.flags.split() if word not in ("--grid", "--approximate")]
        return dict(zip(words[::2], words[1::2]))

    @property
    def is_grid(self) -> bool:
        return "--grid" in self.flags.split()

    @property
    def is_regression(self) -> bool:
        return self.values.get("-s") in ("3", "4")

    @property
    def has_model(self) -> bool:
        return self.is_grid or "-v" not in self.values

    @property
    def prediction_flags(self) -> list[str]:
        return ["-b", "1"] if self.values.get("-b") == "1" else []

    def at(self, point: str) -> "Case":
        """A grid's problem, with the given flags in place of the search."""
        fixed = [f"{k} {v}" for k, v in self.values.items() if not k.startswith(("--grid", "-v"))]
        return replace(self, flags=" ".join([*fixed, point]))

    def points(self) -> list["Case"]:
        """A grid's cross-validations, or else the case itself."""
        if not self.is_grid:
            return [self]
        axes = (self.values[axis].split(",") for axis in ("--grid-c", "--grid-gamma"))
        return [self.at(f"-v {self.values['-v']} -c {c} -g {g}") for c, g in product(*axes)]


TRAINING = {
    case.name: case
    for case in [
        Case("a9a", "a9a", "-c 32 -g 0.0078125", 12, predicts=True),
        Case("ijcnn1", "ijcnn1", "-c 32 -g 2", 10),
        Case("cod-rna", "cod-rna-scale", "-c 1024 -g 1", 20, predicts=True),
        Case("flights", "flights100k", "-c 8 -g 0.05", 20),
        Case("covtype", "covtype100k", "-c 32 -g 32", 25, predicts=True),
        Case("linear", "a9a", "-t 0 -c 1", 20),
        Case("text", "reuters", "-c 8 -g 0.5", 3),
        Case("regression", "cadata", "-s 3 -c 100000 -g 4 -p 1000", 6),
        Case("images", "fashion20k", "-c 10 -g 0.02", 4, predicts=True),
    ]
}
PREDICTION = [case for case in TRAINING.values() if case.predicts]
MEAN_OVER_ONEDAL, MEAN_OVER_BASELINE = 25, 1.5  # in training; the baseline is release 1.0.0
TWO_RANKS = [TRAINING["flights"], TRAINING["covtype"]]
SMALL_JOB = Case("splice", "splice", "-c 1 -g 0.01")
GRID_SEARCH = Case("svmguide1", "svmguide1", "--grid -v 5", 10)
FULL_COVTYPE = Case("covtype-full", "covtype", TRAINING["covtype"].flags)
ACCURACY_ROWS = 20_000  # of a test file, in the growth and approximation suites


@dataclass(frozen=True)
class Approximation:
    case: Case
    least_accuracy: float  # percent
    psvm_seconds: float | None  # recorded on two Zen 5 cores: no registry has PSVM
    rank: int | None = None  # by default the square root of the rows


APPROXIMATIONS = [
    Approximation(TRAINING["a9a"], 83.5, 8.0),
    Approximation(TRAINING["ijcnn1"], 94.0, 25.8),
    Approximation(TRAINING["cod-rna"], 96.8, 50.2),
    Approximation(SMALL_JOB, 84.0, None, rank=100),
]

PARAMETER_ROWS = 10_000
PARAMETER_COSTS = (0.01, 1, 100, 10_000)
PARAMETER_GAMMA_FACTORS = (0.01, 0.1, 1, 10, 100)
PARAMETER_CENTRAL_GAMMA = {"a9a": 0.01, "ijcnn1": 1, "cod-rna-scale": 1, "letter": 0.02}
FIXED_RANKS = (0, 64, 128, 256)


def parameter_cases() -> list[Case]:
    """Each is named after its part of the suite, its data and its flags."""
    grid = list(product(PARAMETER_CENTRAL_GAMMA.items(), PARAMETER_COSTS, PARAMETER_GAMMA_FACTORS))
    two_class = {"flights100k": "-g 0.05", "covtype100k": "-g 1", "letter": "-g 0.002"}
    others = ["-s 1 -n 0.3", "-s 2 -n 0.05", "-s 2 -n 0.5"]
    kernels = ["-t 0 -c 0.01", "-t 0 -c 100", "-t 1 -d 2 -r 1", "-t 1 -d 3 -r 1 -c 100", "-t 3"]
    regressions = ["-s 3 -c 100 -p 1000", "-s 3 -c 10000 -p 10000", "-s 4 -c 10000 -n 0.25"]
    parts = {
        "grid": [(data, f"-c {c:g} -g {g * factor:g}") for (data, g), c, factor in grid],
        "formulation": [
            *((data, f"{flags} {g}") for (data, g), flags in product(two_class.items(), others)),
            # Nearly no margin. On covtype there is none, which is an error.
            *((data, f"-s 1 -n 0.1 {two_class[data]}") for data in ("flights100k", "letter")),
            *(("cadata", f"{flags} -g {g}") for flags, g in product(regressions, (0.1, 10))),
        ],
        "kernel": list(product(["a9a", "ijcnn1", "flights100k"], kernels)),
        "probability": [(data, f"-b 1 -c 10 {g}") for data, g in two_class.items()],
        "folds": [(data, f"-v 5 -c 10 {g}") for data, g in two_class.items()],
        "classes": [
            *product(["pendigits"], ["-c 10 -g 0.0002", "-c 10 -g 0.002", "-b 1 -g 0.0002"]),
            *product(["vowel"], ["-c 10 -g 0.5", "-v 5 -c 10 -g 0.5"]),
            *product(["fashion20k"], ["-c 1 -g 0.002", "-t 0 -c 0.1"]),
        ],
        "sparse": list(product(["reuters"], ["-t 0", "-c 0.1 -g 0.05", "-c 1000 -g 2", "-s 2"])),
    }
    return [
        Case(f"{part} {data} {flags}", data, flags, rows=PARAMETER_ROWS)
        for part, members in parts.items()
        for data, flags in members
    ]


@dataclass(frozen=True)
class Floor:
    """A common shape of data, its closest peer, and how many times faster than whom it must be."""

    case: Case
    peer: str
    training: dict[str, float] = field(default_factory=dict)
    prediction: dict[str, float] = field(default_factory=dict)
    megabytes: float | None = None  # the most in training
    memory_factor: float | None = None  # or that, as a multiple of the peer's


HALVES = Case("halves", "halves", "-c 10 -g 0.02", predicts=True)
EMBEDDINGS = Case("embeddings", "embeddings", "-c 4 -g 1", predicts=True)
TOPICS = Case("topics", "topics", "-t 0 -c 1", predicts=True)
CROWD = Case("crowd", "crowd", "-c 4 -g 0.02", predicts=True)
CROWD_PROBABILITIES = Case("crowd-probabilities", "crowd", f"-b 1 {CROWD.flags}")


def approximation(name: str, columns: int, data: str, flags: str) -> Case:
    return Case(
        f"approximate-{name}", data, f"--approximate --rank {columns} {flags}", predicts=True
    )


FLOOR = [
    Floor(HALVES, "onedal", {"onedal": 3}, {"onedal": 1.5}),
    Floor(EMBEDDINGS, "onedal", {"onedal": 3}, {"onedal": 1.5}),
    Floor(TOPICS, "liblinear", {"liblinear": 4}, {"liblinear": 1}),
    Floor(CROWD, "libsvm", {"libsvm": 4}, {"libsvm": 8}, memory_factor=2),
    Floor(CROWD_PROBABILITIES, "libsvm", {"libsvm": 4}, memory_factor=2),
    Floor(Case("long", "long", "-m 100 -g 1"), "libsvm", megabytes=170),
    Floor(Case("large-c-1e4", "cod-rna-scale", "-c 1e4 -g 1"), "", {"baseline": 4}),
    Floor(Case("large-c-1e5", "cod-rna-scale", "-c 1e5 -g 1"), "", {"baseline": 4}),
    Floor(approximation("ijcnn1", 256, "ijcnn1", "-c 32 -g 2"), "exact", {"baseline": 5}),
    Floor(approximation("covtype", 1024, "covtype100k", "-c 32 -g 32"), "exact", {"baseline": 5}),
    Floor(approximation("million", 256, "million", "-c 1 -g 0.5"), "exact", {"exact": 2}),
]

SWEEP_FLAGS = {
    "tall": ["-s 3 -c 10 -g 1", "-s 4 -c 1 -g 1 -n 0.3", "-s 3 -t 0", "-s 3 -g 1 -v 3"],
    "boundary": [
        "-s 1 -n 0.4 -g 0.2",
        "-s 2 -n 0.1 -g 0.5",
        "-c 10 -g 0.2 -b 1",
        "--grid -v 3 --grid-c 1,10 --grid-gamma 0.05,0.2",
    ],
    "medium": ["-c 10 -g 0.001", "-s 1 -n 0.3 -g 0.001", "-s 2 -n 0.1 -g 0.001", "-t 0 -c 0.01"],
    "wide": ["-t 1 -d 3 -r 1 -g 0.00003", "-t 0 -c 0.001", "-g 0.00003 -v 5"],
    "rare": ["-c 10 -g 0.01", "-c 1 -g 0.01 -w2 30"],
    "fifty": ["-c 10 -g 0.01", "-c 10 -g 0.01 -b 1", "-c 10 -g 0.01 -v 3", "-t 0 -c 0.1"],
    "news": ["-c 10 -g 0.5", "-t 0", "-t 0 -v 5"],
    "reviews": ["-t 0"],
    "tiny": ["-c 1", "-b 1", "--grid -v 5 --grid-c 1,10,100 --grid-gamma 0.1,1"],
    "census": ["-c 10 -g 0.05", "-t 1 -d 2 -r 1 -g 0.1", "-t 3 -g 0.005", "-t 0"],
    "spectra": ["-s 3 -c 10 -g 0.003", "-s 4 -g 0.003", "-s 3 -t 0 -c 0.1"],
    "genes": ["-t 0", "-c 10 -g 2e-7", "--grid -v 5 --grid-c 1,10 --grid-gamma 1e-7,4e-7"],
    "faces": ["-c 10 -g 1", "-t 0", "-s 1 -n 0.2 -g 1"],
    "uneven": ["-c 10 -g 0.003"],
    "plane": ["-c 100 -g 10"],
    "posts": ["-g 1", "-t 0", "-s 2 -n 0.1 -g 1", "-s 3 -t 0"],
    "ledger": ["-t 0 -c 0.01"],
    "sensors": ["-t 0 -c 0.001", "-g 0.00005"],
    "sales": ["-c 10 -g 0.0002", "-t 1 -d 2 -g 0.0002", "-t 0 -c 0.01", "-s 2 -n 0.05 -g 0.0002"],
    "claims": ["-c 100 -g 0.02", "-t 0"],
    "survey": ["-c 10 -g 0.3", "-s 1 -n 0.6 -g 0.3"],
    "articles": ["-c 10 -g 1", "-t 0", "-t 0 -b 1"],
    "tags": ["-c 10 -g 0.5", "-t 0", "-t 0 -v 3"],
    "passages": ["-c 10 -g 1", "-t 0", "-c 10 -g 1 -b 1"],
    "trials": [
        "-s 3 -c 1000 -g 0.05",
        "-s 3 -p 0.1 --grid -v 5 --grid-c 1,30 --grid-gamma 0.02,0.1",
    ],
    "grades": ["-c 10 -g 0.02", "-t 0 -c 10"],
}
SWEEP = [
    Case(f"{data} {flags}", data, flags, predicts="-v" not in flags.split())
    for data, settings in SWEEP_FLAGS.items()
    for flags in settings
]


@dataclass(frozen=True)
class Tenfold:
    """One size is ten times greater, and the job itself grows by so much."""

    small: Case
    large: Case
    time: float
    memory: float


def grown(data: str, size: str, flags: str, time: float, memory: float = 10) -> Tenfold:
    large = Case(f"{data}, {size}: {flags}", f"{data}-{size}", flags)
    return Tenfold(Case(data, data, flags), large, time, memory)


# The kernel's entries grow with the square of the rows, and so does the cache while they fit in -m.
# With the classes grow the rows, so the model's coefficients grow with the square.
TENFOLD = [
    grown("narrow", "rows", "-g scale -m 100", 100),
    grown("narrow", "rows", "-t 0", 100),
    grown("narrow", "features", "-g scale", 10),
    grown("small-classes", "classes", "-g scale", 100, 100),
    grown("small-classes", "classes", "-g scale -b 1", 100, 100),
    grown("sparse", "rows", "-g 1 -m 100", 100),
    grown("sparse", "rows", "-t 0 -m 100", 100),
    grown("sparse", "features", "-g 1", 2, 2),  # the nonzeros are as many as before
    grown("sparse", "nonzeros", "-g 1", 10),
]
