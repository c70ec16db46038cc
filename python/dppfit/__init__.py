"""Learn determinantal point processes from observed subsets. The work is done by the dppfit binary."""

from ._estimator import DPP, NotFittedError, load, pairs
from ._process import Error

__all__ = ["DPP", "Error", "NotFittedError", "load", "pairs"]
