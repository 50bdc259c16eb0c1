"""Out-of-fold scores, partition by partition: from a frozen model, or the kernel."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB

from .._types import Features, Model, Params
from ..crossval import Deal, Draw, Plan, ScaleMap, sample_ranks
from ..curve import Floats, Positions, ScoredRows, positions_by_code, sort_with_order
from ..gaussian import Moments, Quadratic, blank_model, check_dense, fill_model
from ..models import as_scores, held_out_scores, read_row_costs, take_rows
from ..tasks import Scores, Target
from ._census import Census
from ._counting import ScoredFold
from ._partitions import Partition, map_partitions, reduce_partitions


class _Rows(NamedTuple):
    target: Target
    weights: Floats | None
    # Its rows in each fold, and those in the sample that matches the folds' scales.
    parts: list[Positions]
    sample: Positions


@dataclass(frozen=True)
class Layout:
    """Where the folds and the sample of the fit in memory lie among the partitions."""

    census: Census
    deal: Deal
    # A guarantee scores only the first part.
    n_scored: int

    @classmethod
    def plan(cls, census: Census, plan: Plan) -> "Layout":
        sizes = census.sizes.sum(axis=0).tolist()
        if plan.frozen:
            return cls(census, Deal(sizes, 1), 1)
        n_folds = census.target().fold_count(plan.cv, sizes)
        if plan.holds_out:
            return cls(census, Draw(sizes, n_folds), 1)
        return cls(census, Deal(sizes, n_folds), n_folds)

    def read(self, partition: Partition, index: int) -> _Rows:
        """Read a partition's labels and weights, and place its rows."""
        target, weights, used = self.census.read(partition, index)
        before = self.census.sizes[:index].sum(axis=0)
        classes = positions_by_code(target.codes[used], 2)
        sampled = sample_ranks(self.deal.class_sizes, self.deal.n_folds)
        sample = [
            own[ranks[(start <= ranks) & (ranks < start + len(own))] - start]
            for own, ranks, start in zip(classes, sampled, before, strict=True)
        ]
        placed = [*self.deal.parts(classes, before), np.concatenate(sample)]
        *parts, picked = (p if isinstance(used, slice) else used[p] for p in placed)
        return _Rows(target, weights, parts, picked)


@dataclass(frozen=True)
class Frozen:
    """A model that is scored as it is."""

    model: Model

    def score(
        self, X: Features, target: Target, tests: dict[int, Positions]
    ) -> Iterator[Scores]:
        for test in tests.values():
            yield held_out_scores(
                self.model,
                X if len(test) == len(target) else take_rows(X, test),
                target,
            )


class _Summary(NamedTuple):
    """What training needs of some partitions: moments, and the sampled rows."""

    # Unfitted; it carries the columns' names back.
    model: GaussianNB
    moments: Moments
    sample: Floats
    sample_folds: Positions
    sample_weights: Floats


@dataclass(frozen=True)
class Trained:
    """The GaussianNB to keep, each fold's, and their maps to its scale."""

    model: GaussianNB
    folds: list[Quadratic]
    maps: list[ScaleMap | None]

    @classmethod
    def fit(cls, plan: Plan, partitions: list[Any], layout: Layout) -> "Trained":
        parts = map_partitions(
            _summarise, partitions, layout, blank_model(plan.model, 2)
        )
        summary = reduce_partitions(parts, _merge)
        model, target = summary.model, layout.census.target()
        training, everything = summary.moments.leave_each_out()
        seen = training.at(slice(1)) if plan.holds_out else everything
        *folds, kept = fill_model(
            model, target.classes, training, seen, adjust=plan.default_model
        )

        def match(fold: int) -> ScaleMap | None:
            trains = (summary.sample_folds != fold).nonzero()[0]
            own, other = (
                as_scores(
                    each.log_odds(summary.sample, trains), "log_odds", model, target
                ).values[0]
                for each in (folds[fold], kept)
            )
            return ScaleMap.between(
                own, other, "log_odds", summary.sample_weights[trains]
            )

        return cls(
            model,
            folds,
            [None] if plan.holds_out else list(map(match, range(len(folds)))),
        )

    def score(
        self, X: Features, target: Target, tests: dict[int, Positions]
    ) -> Iterator[Scores]:
        X = check_dense(self.model, X, reset=False)
        for fold, test in tests.items():
            scores = as_scores(
                self.folds[fold].log_odds(X, test), "log_odds", self.model, target
            )
            if scale_map := self.maps[fold]:
                (values,) = scores.values
                ascending, order = sort_with_order(values)
                values[order] = scale_map.carry(ascending)
            yield scores


def _summarise(
    partition: Partition, index: int, layout: Layout, blank: GaussianNB
) -> _Summary:
    target, weights, parts, sample = layout.read(partition, index)
    model = clone(blank)
    X = check_dense(model, partition.data, reset=True)
    fold_of = np.empty(len(target), np.min_scalar_type(len(parts)))
    for fold, part in enumerate(parts):
        fold_of[part] = fold
    return _Summary(
        model,
        Moments.gather(X, target.codes, 2, parts, weights),
        X[sample],
        fold_of[sample],
        np.ones(len(sample)) if weights is None else weights[sample],
    )


def _merge(parts: list[Any]) -> _Summary | None:
    if not any(parts):
        return None
    models, moments, *samples = zip(*filter(None, parts), strict=True)
    pooled = Moments.join([each.at(np.newaxis) for each in moments]).pool()
    return _Summary(models[0], pooled, *map(np.concatenate, samples))


def score_partition(
    partition: Partition,
    index: int,
    layout: Layout,
    source: Frozen | Trained,
    priced: Params,
) -> list[ScoredFold]:
    """Return a partition's scored rows, fold by fold."""
    target, weights, parts, _ = layout.read(partition, index)
    costs = read_row_costs(priced, partition.data, len(target))
    tests = {f: test for f, test in enumerate(parts[: layout.n_scored]) if len(test)}
    scored = []
    for (fold, test), scores in zip(
        tests.items(), source.score(partition.data, target, tests), strict=True
    ):
        own_weights = None if weights is None else weights[test]
        rows = ScoredRows(target.take(test).positive(0), scores.values[0], own_weights)
        own_costs = {cell: cost[test] for cell, cost in costs.items()}
        scored.append(ScoredFold(fold, rows, scores.scales[0], own_costs))
    return scored
