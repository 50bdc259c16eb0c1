"""A decision rule as JSON. docs/production.md describes the format."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit

from .._public import per_task
from ..curve import CELLS, Floats
from ._target import Target

if TYPE_CHECKING:
    from ._decision_rule import DecisionRule

_FORMAT = 1
_SCALES = "log_odds", "probability", "decision_function", "saving"


def export_rule(rule: "DecisionRule", target: Target) -> dict[str, Any]:
    """Return a rule's fields as plain values; a cut that nothing reaches is None."""
    scales = per_task(rule.scale)
    exact = np.array(scales) == "log_odds"
    thresholds = rule.thresholds
    if thresholds is None:
        thresholds = np.where(exact, expit(rule.cuts), rule.cuts)
    reached = rule.cuts < np.inf
    data = {
        "format": _FORMAT,
        "classes": rule.classes,
        "scale": target.show(scales),
        "threshold": target.show(np.where(reached, thresholds, None)),  # type: ignore[call-overload]
        "log_odds": target.show(np.where(reached & exact, rule.cuts, None)),  # type: ignore[call-overload]
    }
    if target.pos_label is not None:
        negative, positive = target.labels(0)
        data |= {"positive": positive, "negative": negative, "column": target.pos_index}
    if target.several_labels:
        data["labels"] = rule.labels
    if target.classes_compete:
        data |= {k: getattr(rule, k) for k in ("costs", "temperature", "untuned")}
    if rule.saving:
        prices = {
            c: None if callable(p) else p for c, p in rule.saving["prices"].items()
        }
        data["saving"] = rule.saving | {"prices": prices}
    return json.loads(json.dumps(data, allow_nan=False, default=_plain))


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise ValueError(f"JSON cannot hold the label {value!r}; use text or numbers.")


def read_rule(data: Mapping[str, Any]) -> dict[str, Any]:
    """Check exported values, and return the fields of a `DecisionRule`."""
    if not isinstance(data, Mapping) or not isinstance(data.get("format"), int):
        raise ValueError(
            "from_dict takes the dict that DecisionRule.to_dict gave, which has a "
            "'format' number; parse JSON text with json.loads first."
        )
    if data["format"] > _FORMAT:
        raise ValueError(
            f"This rule was exported in format {data['format']}, but this roc_tuner "
            f"reads only up to {_FORMAT}; upgrade roc_tuner."
        )
    try:
        return _read_fields(data)
    except KeyError as error:
        raise ValueError(f"The exported rule lacks the key {error}.") from None


def _read_fields(data: Mapping[str, Any]) -> dict[str, Any]:
    classes, labels, scales = data["classes"], data.get("labels"), data["scale"]
    is_binary = labels is None and len(classes) == 2
    n_cuts = 1 if is_binary else len(labels or classes)
    if not set(np.ravel(scales).tolist()) <= set(_SCALES) or np.size(scales) != n_cuts:
        raise ValueError(
            f"The rule needs {n_cuts} of the scales {_SCALES}, got {scales!r}."
        )
    thresholds, log_odds = (
        _numbers(data, key, n_cuts) for key in ("threshold", "log_odds")
    )
    exact = np.ravel(scales) == "log_odds"
    shown = np.where(log_odds < np.inf, expit(log_odds), np.inf)
    if not np.allclose(shown[exact], thresholds[exact], rtol=1e-9, atol=1e-300):
        raise ValueError(
            "The rule's threshold and log_odds disagree. To change the cut, export "
            "clf.retune(threshold=...) instead of editing one of them."
        )
    fields = {
        "classes": np.array(classes),
        "positive": data["positive"] if is_binary else None,
        "scale": scales if is_binary else tuple(scales),
        "cuts": np.where(exact, log_odds, thresholds),
        "labels": None if labels is None else tuple(labels),
        "thresholds": thresholds,
    }
    if is_binary and [data["column"]] != [
        i for i in (0, 1) if classes[i] == data["positive"]
    ]:
        raise ValueError("The rule's positive class is not the one in its column.")
    if labels is None and not is_binary:
        costs = None if data["costs"] is None else np.array(data["costs"], np.float64)
        fields |= {
            "costs": costs,
            "temperature": data["temperature"],
            "untuned": tuple(data["untuned"]),
        }
    if scales == "saving":
        saving = data["saving"]
        fields["saving"] = {
            "scale": saving["scale"],
            "scores": np.array(saving["scores"], np.float64),
            "log_odds": np.array(saving["log_odds"], np.float64),
            "prices": {cell: saving["prices"][cell] for cell in CELLS},
        }
    return fields


def _numbers(data: Mapping[str, Any], key: str, n_cuts: int) -> Floats:
    values = data[key] if isinstance(data[key], list) else [data[key]]
    numbers = np.array([np.inf if value is None else value for value in values])
    if (
        numbers.shape != (n_cuts,)
        or numbers.dtype.kind not in "if"
        or np.isnan(numbers).any()
    ):
        raise ValueError(
            f"The rule's {key} needs a number for each cut, got {data[key]!r}."
        )
    return numbers.astype(np.float64)
