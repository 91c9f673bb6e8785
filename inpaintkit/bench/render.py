"""A table of plain text, and its forms for the terminal, Markdown and LaTeX. No cell is ever read as markup."""

from dataclasses import dataclass, field

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from inpaintkit.files.markup import markdown_literal, printable

LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "]": "{]}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "*": "{*}"},
    **{"±": r"$\pm$", "↑": r"$\uparrow$", "↓": r"$\downarrow$"},
}
BEST = "*"


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    """A number that ends in `BEST` is set in bold."""
    notes: list[str] = field(default_factory=list)
    numeric: range = range(0)
    """The columns that hold numbers."""

    def is_best(self, column: int, cell: str) -> bool:
        return column in self.numeric and cell.endswith(BEST)


def show(tables: list[Table]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 400  # a file or a pipe has no edge to wrap at
    for table in tables:
        grid = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        for column, name in enumerate(table.header):
            grid.add_column(name, justify="right" if column in table.numeric else "left", overflow="fold")
        marked = {column for row in table.rows for column, cell in enumerate(row) if table.is_best(column, cell)}
        for row in table.rows:
            grid.add_row(
                *(
                    Text(cell, "bold")
                    if table.is_best(column, cell)
                    else Text(printable(cell) + "\xa0" * (column in marked))
                    for column, cell in enumerate(row)
                )
            )
        console.print(Text(printable(table.title), "bold"), grid)
        for note in table.notes:
            console.print(Text(printable(note), "dim"))
        console.print()


def markdown(tables: list[Table]) -> str:
    lines = []
    for table in tables:
        rule = ["---:" if column in table.numeric else "---" for column in range(len(table.header))]
        body = [
            [
                f"**{cell[:-1]}**\\*" if table.is_best(column, cell) else markdown_literal(cell)
                for column, cell in enumerate(row)
            ]
            for row in table.rows
        ]
        grid = [f"| {' | '.join(row)} |" for row in (table.header, rule, *body)]
        notes = [f"- {markdown_literal(note)}" for note in table.notes]
        lines += [f"## {markdown_literal(table.title)}", "", *grid, "", *notes, ""]
    return "\n".join(lines)


def latex(tables: list[Table]) -> str:
    def text(raw: str) -> str:
        return printable(raw).translate(str.maketrans(LATEX))

    lines = [r"% Needs \usepackage{booktabs} and \usepackage{adjustbox}."]
    for table in tables:
        body = [
            [
                rf"\textbf{{{text(cell)}}}" if table.is_best(column, cell) else text(cell)
                for column, cell in enumerate(row)
            ]
            for row in (table.header, *table.rows)
        ]
        header, *rows = (" & ".join(row) + r" \\" for row in body)
        alignment = "".join("r" if column in table.numeric else "l" for column in range(len(table.header)))
        lines += [r"\begin{table*}\centering", rf"\caption{{{text(' '.join([f'{table.title}.', *table.notes]))}}}"]
        lines += [rf"\begin{{adjustbox}}{{max width=\textwidth}}\begin{{tabular}}{{{alignment}}}", r"\toprule", header]
        lines += [r"\midrule", *rows, r"\bottomrule", r"\end{tabular}\end{adjustbox}", r"\end{table*}", ""]
    return "\n".join(lines)
