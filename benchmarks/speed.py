"""Every public function beside its fastest peer, worst against its target first.

Run: python -m benchmarks.speed [GROUP ...] [--largest ROWS]
"""

import argparse
import sys
import warnings

import pandas as pd

from . import cases_curve, cases_estimator
from .timing import best_times, show_time

GROUPS = cases_curve.GROUPS | cases_estimator.GROUPS


def measure(case):
    ours, *theirs = best_times([case.ours, *case.peers.values()])
    peer_time, peer = min(zip(theirs, case.peers, strict=True))
    ratio = peer_time / ours
    print(f"{case.work}, {case.n_rows:,} rows: {ratio:.2f}x {peer}", file=sys.stderr)
    return {
        "work": case.work,
        "rows": f"{case.n_rows:,}",
        "ours": show_time(ours),
        "peer": peer,
        "theirs": show_time(peer_time),
        "ratio": f"{ratio:.3g}",
        "target": "" if case.target is None else f"{case.target:.3g}",
        "": "MISSED" if ratio < (case.target or 0) else "",
        # Where no target is set, the library's general goal is twice as fast.
        "margin": ratio / (case.target or 2),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=", ".join(GROUPS))
    parser.add_argument("--largest", type=float, default=1e7, help="skip larger inputs")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = []
    for name in options.groups or GROUPS:
        cases, sizes = GROUPS[name]
        for n_rows in sizes:
            if n_rows <= options.largest:
                rows += map(measure, cases(n_rows))
    table = pd.DataFrame(rows).sort_values("margin").drop(columns="margin")
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
