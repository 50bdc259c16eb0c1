"""The published method behind each interval of a report, and what we changed."""

from ..curve import RocCurve, get_metric
from ._auc_interval import AucMethod
from ._check import Check

_DELONG = "DeLong's variance (DeLong et al. 1988, Biometrics 44:837)"
_OBUCHOWSKI = "Obuchowski's variance for clusters (1997, Biometrics 53:567)"
_MOVER_RATIO = "MOVER-R (Donner and Zou 2012, Stat Methods Med Res 21:347)"
_MOVER_SUM = "MOVER (Zou and Donner 2008, Stat Med 27:1693)"
_AUC = {
    "adjusted": "Score interval (Mee 1990, JASA 85:793) on {}, with roc_tuner's own "
    "correction for small samples",
    "wald": "Wald interval on {}",
    "bootstrap": "Percentile bootstrap (Efron and Tibshirani 1993, An Introduction to "
    "the Bootstrap), from 2000 resamples with seed 0",
}


def cite_methods(
    curve: RocCurve, method: AucMethod, checks: tuple[Check, ...]
) -> list[str]:
    """Return a sentence for each kind of interval."""
    lines = [
        f"AUC: {_AUC[method].format(_OBUCHOWSKI if curve.grouped else _DELONG)}.",
        "Shares of rows: Wilson's score interval (1927, JASA 22:209).",
        f"Likelihood ratios: {_MOVER_RATIO} on Wilson's intervals.",
        "Odds ratio: PropImp (Newcombe 2011, Propagating imprecision) on Wilson's "
        "intervals.",
    ]
    if curve.prevalence is not None:
        lines.append(
            "At the stated prevalence: Precision and NPV from the likelihood ratios' "
            f"bounds; accuracy and alert rate by {_MOVER_SUM}."
        )
    if not all(get_metric(check.metric).share for check in checks):
        lines.append(f"Constraints on other metrics: roc_tuner's form of {_MOVER_SUM}.")
    if curve.rows is not None:
        lines.append(
            "Groups, weights and repeats: roc_tuner's own extension of these methods, "
            "by effective sample sizes, the rates' correlation and Student's t."
        )
    return lines
