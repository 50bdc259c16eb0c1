"""Small tables as aligned text and as HTML. The first row and column are headings."""

from collections.abc import Sequence
from html import escape

Table = Sequence[Sequence[str]]


def format_count(count: float) -> str:
    """Write a whole count in full, and a sum of weights to six digits."""
    return f"{count:.0f}" if count == round(count) and count < 1e15 else f"{count:.6g}"


def text_table(table: Table) -> str:
    """Align the first column left and the others right."""
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
        for name, *cells in table
    )


def html_block(*parts: str | Table) -> str:
    """Render paragraphs and tables, with all text escaped and no colours of our own."""
    body = "".join(
        f"<p>{escape(part)}</p>" if isinstance(part, str) else _html_table(part)
        for part in parts
    )
    # The classes stop notebooks from typesetting a label such as "$x$".
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


class Tabular:
    """Base of results that print, and show in notebooks, as paragraphs and tables."""

    def _blocks(self) -> list[str | Table]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(
            part if isinstance(part, str) else text_table(part)
            for part in self._blocks()
        )

    def _repr_html_(self) -> str:
        return html_block(*self._blocks())


def _html_table(table: Table) -> str:
    def cell(text: str, row: int, column: int) -> str:
        tag = "td" if row and column else "th"
        style = f"text-align:{'right' if column else 'left'};padding:.2em .7em"
        return f'<{tag} style="{style}">{escape(text)}</{tag}>'

    head, *body = (
        f"<tr>{''.join(cell(text, i, j) for j, text in enumerate(row))}</tr>"
        for i, row in enumerate(table)
    )
    return (
        '<table style="border-collapse:collapse;margin-bottom:.8em;'
        'color:inherit;font-size:inherit;white-space:nowrap">'
        f'<thead style="border-bottom:1px solid">{head}</thead>'
        f"<tbody>{''.join(body)}</tbody></table>"
    )
