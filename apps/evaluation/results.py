from dataclasses import dataclass

import numpy as np
from rich.box import SIMPLE_HEAD
from rich.console import Group
from rich.table import Table
from rich.text import Text


@dataclass(frozen=True)
class Result:
    """One experiment's figures: a row for each method and a column for each measure."""

    name: str
    title: str
    figures: dict[str, dict[str, float]]

    def __rich__(self) -> Group:
        columns = list(dict.fromkeys(column for row in self.figures.values() for column in row))
        table = Table("", box=SIMPLE_HEAD)
        for column in columns:
            table.add_column(Text(column), justify="right")
        for method, row in self.figures.items():
            table.add_row(Text(method), *(_shown(row.get(column)) for column in columns))
        return Group(Text(self.title, style="bold"), table)


def means(rows: list[dict[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([row[name] for row in rows])) for name in (rows[0] if rows else [])}


def _shown(figure: float | None) -> str:
    if figure is None:
        return ""
    return str(figure) if isinstance(figure, int) else f"{figure:.4f}"
