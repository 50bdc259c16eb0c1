"""Redraw docs/images by running the examples of docs/pictures.md."""

import contextlib
import re
from pathlib import Path

import matplotlib

if __name__ == "__main__":
    matplotlib.use("agg")
    docs = Path(__file__).resolve().parent
    page = (docs / "pictures.md").read_text(encoding="utf-8")
    with contextlib.chdir(docs / "images"):
        exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
