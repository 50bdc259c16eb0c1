"""Pictures of curves, thresholds and comparisons. Needs the ``plot`` extra."""

try:
    from ._comparison import comparison
    from ._confusion import confusion
    from ._decision_curve import decision_curve
    from ._distributions import distributions
    from ._gains import gains
    from ._metrics import metrics
    from ._precision_recall import precision_recall
    from ._roc import roc
    from ._sweep import sweep
except ImportError as error:
    raise ImportError(
        "roc_tuner.plot needs matplotlib, which the `plot` extra installs: "
        "pip install matplotlib"
    ) from error

__all__ = [
    "comparison",
    "confusion",
    "decision_curve",
    "distributions",
    "gains",
    "metrics",
    "precision_recall",
    "roc",
    "sweep",
]
