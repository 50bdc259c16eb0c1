import ast
import subprocess
import sys
from pathlib import Path

import pytest

import roc_tuner

PACKAGE = Path(roc_tuner.__file__).parent
# Each package may import those before it.
LAYERS = "curve selection inference tasks gaussian models crossval estimator evaluation"
BELOW_EXTRAS = LAYERS.split()
MAY_IMPORT = {name: set(BELOW_EXTRAS[:i]) for i, name in enumerate(BELOW_EXTRAS)}
MAY_IMPORT |= {extra: set(BELOW_EXTRAS) for extra in ("plot", "dask")}


def nodes_of(layer, kind):
    for path in (PACKAGE / layer).glob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        yield from (node for node in ast.walk(tree) if isinstance(node, kind))


def imports_of(layer):
    yield from ("." * n.level + n.module for n in nodes_of(layer, ast.ImportFrom))
    yield from (alias.name for n in nodes_of(layer, ast.Import) for alias in n.names)


def test_every_package_has_its_place():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == {*MAY_IMPORT}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_go_one_way(layer):
    names = set(imports_of(layer))
    others = {name[2:] for name in names if name.startswith("..")}
    assert others <= MAY_IMPORT[layer] | {"_public", "_tables", "_threads", "_types"}
    outside = {name.partition(".")[0] for name in names}
    assert "roc_tuner" not in outside
    if layer in ("curve", "selection", "inference"):
        assert "sklearn" not in outside


def private_names_of(layer):
    names = {node.name for node in nodes_of(layer, ast.FunctionDef)}
    stored = (n for n in nodes_of(layer, ast.Attribute) if type(n.ctx) is ast.Store)
    names |= {node.attr for node in stored}
    return {name for name in names if name.startswith("_") and not name.endswith("_")}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_no_package_reads_anothers_private_attributes(layer):
    foreign = set().union(*map(private_names_of, MAY_IMPORT)) - private_names_of(layer)
    assert not foreign & {node.attr for node in nodes_of(layer, ast.Attribute)}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_no_function_takes_more_than_five_positional_arguments(layer):
    functions = nodes_of(layer, ast.FunctionDef)
    assert not [f.name for f in functions if len(f.args.posonlyargs + f.args.args) > 5]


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
