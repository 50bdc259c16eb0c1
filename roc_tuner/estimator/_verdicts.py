"""Adding to a report what its rows say of a classifier's criterion and constraints."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.exceptions import UndefinedMetricWarning

from .._public import per_task
from .._types import Features, Model
from ..curve import CELLS, Floats, Sampling
from ..inference import Cells, Check, Report, cell_spread, check_constraint
from ..models import Layers, read_row_costs
from ..selection import Rule, as_score
from ._held_out import HeldOut
from ._inheriting import tuner_inside
from ._measuring import measure
from ._stored import Tuning


def with_verdicts_of(
    model: Model, report: Report, held_out: HeldOut, X: Features
) -> Report:
    """Judge the tuner in a model, unless the report has the other class positive."""
    tuner = tuner_inside(model)
    if tuner is None or tuner.pos_label_ != held_out.target.pos_label:
        return report
    priced, costs = tuner._tuning.rule().metric.row_costs, {}
    if priced:
        try:
            X = Layers.of(model).transform(X)
            costs = read_row_costs(priced, X, len(held_out.target))
        except (ValueError, LookupError) as error:
            # Rows that the model can judge need not carry the prices.
            warnings.warn(
                f"The report's cost is NaN, because the rows cannot be priced: {error}",
                UndefinedMetricWarning,
                stacklevel=3,
            )
    return with_verdicts(tuner._tuning, report, held_out, costs)


def with_verdicts(
    tuning: Tuning, report: Report, held_out: HeldOut, costs: dict[str, Floats]
) -> Report:
    """Add the criterion's value and each `Check`, at the report's prevalence."""
    params = tuning.rule_params
    metric = as_score(params["criterion"])
    rows = replace(held_out, target=replace(held_out.target, by_alphabet=False))
    value = math.nan
    if metric.row_costs.keys() <= costs.keys():
        with warnings.catch_warnings(action="ignore", category=UndefinedMetricWarning):
            value = measure(metric, rows, costs, params.get("average", "macro"))
    bounds = params["at_least"], params["at_most"]
    rule = Rule.check("youden", *bounds, prevalence=held_out.prevalence)
    pooled = params.get("average") == "micro" and held_out.target.several_labels
    checks = list(_pooled_checks(rule, report, held_out)) if pooled else []
    checks += _own_checks(rule, report, held_out, pooled)
    return replace(report, checks=tuple(checks), criterion=(metric.name, value))


def _own_checks(
    rule: Rule, report: Report, held_out: HeldOut, pooled: bool
) -> Iterator[Check]:
    target = held_out.target
    for name, point, spread in zip(
        target.names, per_task(report.operating_point), report.spreads, strict=True
    ):
        if pooled and name not in rule.by_label:
            continue
        label = name if target.several_labels else None
        cells = Cells.of(point, spread)
        for constraint in rule.for_label(name).constraints:
            yield check_constraint(constraint, cells, report.confidence_level, label)


def _pooled_checks(rule: Rule, report: Report, held_out: HeldOut) -> Iterator[Check]:
    """Judge the labels that share a cut together; a row's labels form a group."""
    target, (weights, groups, counts) = held_out.target, held_out.sampling
    tasks = [t for t in target.tasks if target.names[t] not in rule.by_label]
    if not (tasks and rule.constraints):
        return
    n_rows = len(target)
    tallies = np.zeros((4, n_rows))
    for task in tasks:
        tallies += list(held_out.cells(task).values())
    amounts = tallies * (1 if weights is None else weights)
    repeats = 1 if counts is None else counts
    units = np.arange(n_rows) if groups is None else groups
    sampling = Sampling(amounts.ravel(), np.tile(units, 4), (tallies * repeats).ravel())
    masks = np.eye(4, dtype=np.bool_).repeat(n_rows, axis=1)
    spread = cell_spread(dict(zip(CELLS, masks, strict=True)), sampling)
    if groups is None:  # A line of a table is as many groups as it has rows.
        shares = amounts / amounts.sum()
        spread[1:] = shares / np.maximum(repeats, 1) @ shares.T
    totals = dict(zip(CELLS, amounts.sum(axis=1), strict=True))
    cells = Cells.of(replace(report.operating_point[0], **totals), spread)
    for constraint in rule.constraints:
        yield check_constraint(constraint, cells, report.confidence_level, None)
