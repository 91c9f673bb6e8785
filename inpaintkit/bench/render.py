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


class Best(str):
    """A cell that is set in bold."""


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    numeric: range = range(0)
    """The columns that hold numbers."""
    verdict: str = ""


def show(tables: list[Table]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 400  # a file or a pipe has no edge to wrap at
    for table in tables:
        grid = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        for column, name in enumerate(table.header):
            grid.add_column(name, justify="right" if column in table.numeric else "left", overflow="fold")
        for row in table.rows:
            grid.add_row(*(Text(printable(cell), "bold" if isinstance(cell, Best) else "") for cell in row))
        console.print(Text(printable(table.title), "bold"), Text(printable(table.verdict)), grid, sep="\n")
        for note in table.notes:
            console.print(Text(printable(note), "dim"))
        console.print()


def markdown(tables: list[Table]) -> str:
    lines = []
    for table in tables:
        rule = ["---:" if column in table.numeric else "---" for column in range(len(table.header))]
        body = [[f"**{cell}**" if isinstance(cell, Best) else markdown_literal(cell) for cell in r] for r in table.rows]
        grid = [f"| {' | '.join(row)} |" for row in (map(markdown_literal, table.header), rule, *body)]
        notes = [f"- {markdown_literal(note)}" for note in table.notes]
        lines += [f"## {markdown_literal(table.title)}", markdown_literal(table.verdict), "", *grid, "", *notes, ""]
    return "\n".join(lines)


def latex(tables: list[Table]) -> str:
    def text(raw: str) -> str:
        return printable(raw).translate(str.maketrans(LATEX))

    lines = [r"% Needs \usepackage{booktabs} and \usepackage{adjustbox}."]
    for table in tables:
        body = [
            [rf"\textbf{{{text(cell)}}}" if isinstance(cell, Best) else text(cell) for cell in row]
            for row in (table.header, *table.rows)
        ]
        caption = " ".join([f"{table.title}.", table.verdict, *table.notes])
        header, *rows = (" & ".join(row) + r" \\" for row in body)
        alignment = "".join("r" if column in table.numeric else "l" for column in range(len(table.header)))
        lines += [r"\begin{table*}\centering", rf"\caption{{{text(caption)}}}"]
        lines += [rf"\begin{{adjustbox}}{{max width=\textwidth}}\begin{{tabular}}{{{alignment}}}", r"\toprule", header]
        lines += [r"\midrule", *rows, r"\bottomrule", r"\end{tabular}\end{adjustbox}", r"\end{table*}", ""]
    return "\n".join(lines)
