"""``roc_tuner.dask`` on generated rows, with two local workers of 2 GB each.

Run: python -m benchmarks.cluster
"""

import resource
import time
from functools import partial

import dask.array as da
from distributed import Client, LocalCluster
from scipy.stats import norm
from sklearn import metrics

import roc_tuner as rt
import roc_tuner.dask

from .timing import best_times, scored_rows

GAP, CHUNK = 1.2, 4_000_000


def curve(n_rows):
    rng = da.random.default_rng(0)
    y = rng.random(n_rows, chunks=CHUNK) < 0.01
    return rt.dask.roc_curve(y, rng.normal(size=n_rows, chunks=CHUNK) + GAP * y).auc


def fit(n_rows):
    rng = da.random.default_rng(0)
    y = rng.random(n_rows, chunks=CHUNK // 4) < 0.01
    X = rng.normal(size=(n_rows, 4), chunks=(CHUNK // 4, 4)) + GAP / 2 * y[:, None]
    return rt.dask.fit(rt.ThresholdTunedClassifier(), X, y).auc_


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main():
    options = {"threads_per_worker": 1, "memory_limit": "2GB", "host": "127.0.0.1"}
    print(f"True AUC: {norm.cdf(GAP / 2**0.5):.5f}. Times include generation.")
    speeds = []
    for work, n_rows in [(curve, 10**8), (curve, 10**9), (fit, 10**7), (fit, 10**8)]:
        with (
            LocalCluster(n_workers=2, dashboard_address=None, **options) as cluster,
            Client(cluster) as client,
        ):
            work(CHUNK)  # The workers import their libraries.
            started = time.perf_counter()
            auc = work(n_rows)
            seconds = time.perf_counter() - started
            speeds.append(n_rows / seconds)
            print(
                f"{work.__name__}, {n_rows:.0e} rows: {seconds:.1f} s, "
                f"{speeds[-1] / 1e6:.1f} million rows/s, AUC {auc:.5f}, worker's peak "
                f"{max(client.run(peak_megabytes).values())} MB"
            )
    (peer,) = best_times([partial(metrics.roc_curve, *scored_rows(10**7, share=0.01))])
    print(
        f"scikit-learn's roc_curve, 1e7 rows: {10 / peer:.1f} million rows/s; "
        f"ours at 1e9 is {speeds[1] * peer / 1e7:.1f}x that (target: 3)"
    )


if __name__ == "__main__":
    main()
