"""The numbers that `benchmarks/fit_rules.py` fits: a weight for each feature of each verdict."""

import json
import math
from collections.abc import Mapping
from functools import cache
from itertools import repeat
from operator import mul
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

Features = dict[str, float]
Weights = Mapping[str, Mapping[str, float]]  # by verdict, then by feature


@cache
def fitted_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    return weights


def probability(weights: Mapping[str, float], features: Features) -> float:
    """Rounded, so that the last bit of a machine's `exp` cannot change a verdict."""
    total = weights["bias"] + sum(map(mul, map(weights.get, features, repeat(0.0)), features.values()))
    return round(1 / (1 + math.exp(-max(-30.0, total))), 3)
