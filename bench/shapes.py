"""The data sets that the benchmarks generate, each a family of generate.py and its sizes."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Shape:
    family: str
    rows: int
    test_rows: int
    features: int
    classes: int = 2  # 0 for regression
    noise: float = 1  # against the signal: the more, the more support vectors
    modes: int = 1  # clusters in a class
    nonzeros: int = 0  # drawn for each sparse row
    decay: float = 0  # the power by which the features' spreads, or the words' shares, fall
    skew: float = 0  # the power by which the classes' sizes fall


FLOOR_SHAPES = {
    "embeddings": Shape("directions", 20_000, 5_000, 384, noise=2.2, modes=100, decay=0.4),
    "topics": Shape("text", 6_000, 3_000, 50_000, 100, noise=24, nonzeros=240, decay=1),
    "crowd": Shape("clusters", 5_000, 2_000, 32, 1_000, noise=0.7),
    "long": Shape("text", 100, 20, 1_000_000, noise=1000, nonzeros=20_000),
    "million": Shape("surface", 1_000_000, 20_000, 8, noise=0.3),
}

SWEEP_SHAPES = {
    "tall": Shape("surface", 20_000, 10_000, 4, 0, noise=0.2),
    "boundary": Shape("surface", 15_000, 10_000, 12, noise=0.3),
    "medium": Shape("clusters", 8_000, 4_000, 150, noise=3, modes=20, decay=0.3),
    "wide": Shape("clusters", 3_000, 1_500, 1_000, noise=6, modes=10, decay=0.2),
    "rare": Shape("clusters", 30_000, 10_000, 30, noise=1.8, modes=8, skew=5),
    "fifty": Shape("clusters", 10_000, 3_000, 40, 50, noise=1.3, modes=2),
    "news": Shape("text", 5_000, 2_000, 30_000, 20, noise=12, nonzeros=100, decay=1),
    "reviews": Shape("text", 100_000, 20_000, 100_000, noise=15, nonzeros=50, decay=1),
    "tiny": Shape("clusters", 150, 50, 4, 3, noise=0.7),
    "census": Shape("categories", 12_000, 6_000, 240, noise=0.4, decay=1),
    "spectra": Shape("surface", 5_000, 2_500, 300, 0, noise=0.2),
    "genes": Shape("clusters", 300, 100, 10_000, 4, noise=15),
    "faces": Shape("directions", 8_000, 2_000, 128, 80, noise=2, decay=0.3),
    "uneven": Shape("clusters", 12_000, 4_000, 64, 30, noise=2, modes=3, skew=1.5),
    "plane": Shape("surface", 30_000, 20_000, 2, noise=0.3),
    "posts": Shape("text", 15_000, 5_000, 20_000, 3, noise=3, nonzeros=12, decay=1),
    "ledger": Shape("clusters", 150_000, 30_000, 20, noise=3),
    "sensors": Shape("clusters", 10_000, 3_000, 400, 6, noise=7, decay=0.2),
    "sales": Shape("amounts", 8_000, 3_000, 120, noise=3, modes=4),
    "claims": Shape("amounts", 15_000, 5_000, 10, 3, noise=1, modes=3),
    "survey": Shape("categories", 20_000, 5_000, 36, noise=0.7, decay=1.5),
    "articles": Shape("text", 3_000, 1_000, 200_000, 5, noise=80, nonzeros=1_000, decay=1),
    "tags": Shape("text", 10_000, 3_000, 2_000, 40, noise=3, nonzeros=30, decay=1, skew=1),
    "passages": Shape("directions", 4_000, 1_000, 768, 10, noise=4, modes=5, decay=0.4),
    "trials": Shape("surface", 1_500, 1_500, 25, 0, noise=0.3),
    "grades": Shape("surface", 12_000, 4_000, 60, 5, noise=0.2),
}

NARROW = Shape("clusters", 4_000, 2_000, 20, noise=1.5, modes=10)
SMALL_CLASSES = Shape("clusters", 600, 600, 20, 30, noise=1)
SPARSE = Shape("text", 2_000, 1_000, 50_000, noise=15, nonzeros=50, decay=1)
TENFOLD_SHAPES = {
    "narrow": NARROW,
    "narrow-rows": replace(NARROW, rows=40_000, test_rows=20_000),
    "narrow-features": replace(NARROW, features=200, noise=3),
    "small-classes": SMALL_CLASSES,
    "small-classes-classes": replace(SMALL_CLASSES, rows=6_000, classes=300),
    "sparse": SPARSE,
    "sparse-rows": replace(SPARSE, rows=20_000, test_rows=10_000),
    "sparse-features": replace(SPARSE, features=500_000),
    "sparse-nonzeros": replace(SPARSE, nonzeros=500, noise=50),
}

SHAPES = FLOOR_SHAPES | SWEEP_SHAPES | TENFOLD_SHAPES
