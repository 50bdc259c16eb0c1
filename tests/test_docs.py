"""Every example in the docs and the docstrings runs, and prints what it shows."""

import doctest
import re
import runpy
from pathlib import Path

import pytest

import roc_tuner
import roc_tuner.dask
import roc_tuner.plot

ROOT = Path(__file__).parent.parent
PAGES = {
    page: page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}
EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:```text\n(.*?)```)?", re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (roc_tuner, roc_tuner.plot, roc_tuner.dask)
    for name in module.__all__
}


@pytest.mark.parametrize(
    "page",
    [p for p, text in PAGES.items() if EXAMPLE.search(text)],
    ids=lambda p: p.name,
)
def test_the_examples_of_a_page(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for code, shown in EXAMPLE.findall(PAGES[page]):
        exec(code, namespace)
        printed = capsys.readouterr().out
        assert doctest.OutputChecker().check_output(shown, printed, FLAGS), printed


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_of_a_docstring(name):
    namespace = vars(roc_tuner) | {name.rpartition(".")[2]: PUBLIC[name]}
    example = doctest.DocTestParser().get_doctest(
        PUBLIC[name].__doc__, namespace, name, None, 0
    )
    failed, attempted = doctest.DocTestRunner(optionflags=FLAGS).run(example)
    assert attempted
    assert not failed


def test_the_reference_names_everything_public():
    reference = PAGES[ROOT / "docs" / "reference.md"]
    assert not [name for name in PUBLIC if name.partition(".")[2] not in reference]


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for path, anchor in re.findall(r'(?:\]\(|src=")([\w./-]+)(?:#([\w-]+))?', text):
            target = (page.parent / path).resolve()
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", PAGES[target].lower(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
                assert anchor in slugs, (page.name, path, anchor)


def test_the_pictures_stay_small():
    sizes = [image.stat().st_size for image in (ROOT / "docs" / "images").iterdir()]
    assert 0 < sum(sizes) < 2_000_000


def test_the_demo(capsys):
    runpy.run_path(ROOT / "docs" / "demo.py")
    printed = capsys.readouterr().out
    at_half, tuned = map(int, re.findall(r"truly malignant +(\d+)", printed))
    assert tuned < at_half
