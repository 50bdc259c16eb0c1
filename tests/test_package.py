import ast
import subprocess
import sys
from pathlib import Path

import pytest

import roc_tuner

PACKAGE = Path(roc_tuner.__file__).parent
BELOW_EXTRAS = {"curve", "selection", "inference", "estimator", "evaluation"}
MAY_IMPORT = {
    "curve": set(),
    "selection": {"curve"},
    "inference": {"curve", "selection"},
    "estimator": {"curve", "selection"},
    "evaluation": BELOW_EXTRAS - {"evaluation"},
    "plot": BELOW_EXTRAS,
    "dask": BELOW_EXTRAS,
}


def imports_of(layer):
    for path in (PACKAGE / layer).glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield "." * node.level + node.module
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_go_one_way(layer):
    names = set(imports_of(layer))
    others = {name[2:] for name in names if name.startswith("..")}
    assert others <= MAY_IMPORT[layer] | {"_public", "_tables"}
    outside = {name.partition(".")[0] for name in names}
    assert "roc_tuner" not in outside
    if layer in ("curve", "selection", "inference"):
        assert "sklearn" not in outside


def test_the_extras_are_optional_and_say_what_to_install():
    script = """
import sys
sys.modules.update(dict.fromkeys(["matplotlib", "dask", "tqdm", "pandas", "polars"]))
import roc_tuner
for extra in ("plot", "dask"):
    try:
        __import__(f"roc_tuner.{extra}")
    except ImportError as error:
        print(error)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "pip install matplotlib" in printed
    assert 'pip install "dask[' in printed


def test_importing_loads_no_extra():
    script = "import sys, roc_tuner; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"matplotlib", "dask", "tqdm", "polars"} & set(loaded)
