"""Curves and fits for data beyond one machine. Needs the ``dask`` extra."""

try:
    from ._fit import fit
    from ._roc_curve import roc_curve
except ImportError as error:
    raise ImportError(
        "roc_tuner.dask needs Dask, which the `dask` extra installs: "
        'pip install "dask[array,dataframe,distributed]"'
    ) from error

__all__ = ["fit", "roc_curve"]
