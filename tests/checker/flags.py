"""The problem that svm_train's flags pose, in either dialect."""

from dataclasses import dataclass, field

from files import FORMULATIONS, KERNELS, PSVM_KERNELS

PSVM_FLAGS = set(
    """-kernel_type -gamma -poly_degree -poly_coef -poly_const -hyper_parm -positive_weight
    -negative_weight -rank_ratio -fact_threshold -max_iteration -feasible_threshold -mu_factor
    -surrogate_gap_threshold -zero_threshold -sv_threshold -model_path -verbose -failsafe
    -save_interval""".split()
)


@dataclass
class Settings:
    formulation: str
    kernel: str
    gamma: float | str  # or the name of a rule: "default" or "scale"
    degree: int
    coef0: float
    cost: float
    nu: float
    tube: float
    max_violation: float
    balanced: bool
    weights_file: str | None
    rows: int | None
    class_weights: list[tuple[float, float]] = field(default_factory=list)


def parse_flags(words: list[str]) -> Settings:
    """Flags that do not change the problem, such as -m or --threads, are passed over."""
    pairs = list(zip(words, words[1:]))
    value = dict(pairs)
    gamma = value.get("-g", "0")
    settings = Settings(
        formulation=FORMULATIONS[int(value.get("-s", 0))],
        kernel=value.get("--kernel", KERNELS[int(value.get("-t", 2))]).replace("-", "_"),
        gamma=gamma if gamma == "scale" else float(gamma) or "default",
        degree=int(value.get("-d", 3)),
        coef0=float(value.get("-r", 0)),
        cost=float(value.get("-c", 1)),
        nu=float(value.get("-n", 0.5)),
        tube=float(value.get("-p", 0.1)),
        max_violation=float(value.get("--max-violation", value.get("-e", 0.001))),
        balanced=value.get("--class-weight") == "balanced",
        weights_file=value.get("--weights"),
        rows=int(value["--rows"]) if "--rows" in value else None,
        class_weights=[(float(flag[2:]), float(x)) for flag, x in pairs if flag.startswith("-w")],
    )
    if PSVM_FLAGS & value.keys():
        apply_psvm_flags(settings, value)
    return settings


def apply_psvm_flags(settings: Settings, value: dict[str, str]) -> None:
    if "--kernel" not in value:
        settings.kernel = PSVM_KERNELS[int(value.get("-kernel_type", 2))]
    scale_flag = "-poly_coef" if settings.kernel.endswith("polynomial") else "-gamma"
    settings.gamma = float(value.get(scale_flag, 1))
    settings.degree = int(value.get("-poly_degree", 3))
    settings.coef0 = float(value.get("-poly_const", 1))
    settings.cost = float(value.get("-hyper_parm", 1))
    settings.class_weights = [
        (1, float(value.get("-positive_weight", 1))),
        (-1, float(value.get("-negative_weight", 1))),
    ]
