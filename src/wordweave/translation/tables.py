"""Tables that read well both in a terminal and as Markdown."""

from collections.abc import Sequence


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. The first column names things and the others hold numbers."""
    cells = [[cell.replace("|", r"\|") for cell in row] for row in rows]
    first, *widths = (max(3, *map(len, column)) for column in zip(*cells, strict=True))
    lines = [[name.ljust(first), *map(str.rjust, rest, widths)] for name, *rest in cells]
    lines.insert(1, ["-" * first, *(":".rjust(width, "-") for width in widths)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
