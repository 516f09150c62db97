"""A notebook's output as an article: prose with guarded claims, and numbered figures and tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

import matplotlib.pyplot as plt
from IPython.display import Image, Markdown, display

from wordpix.report.export import Table, to_markdown
from wordpix.report.results import NoResult


class Article:
    def __init__(self) -> None:
        self.claims: dict[str, bool] = {}
        self.left_out: list[str] = []
        self._numbered: dict[str, list[str]] = {"Figure": [], "Table": []}

    def say(self, *phrases: str) -> None:
        display(Markdown(" ".join(phrases)))

    def claim(self, holds: object, words: str) -> str:
        """The words, struck out unless they hold. The rest of the page still stands, so nothing is raised."""
        self.claims[words] = bool(holds)
        return words if holds else f"~~{words}~~ **[not so in these results]**"

    @contextmanager
    def part(self, subject: str) -> Iterator[None]:
        """Where a result is missing, a line that says so takes the place of the rest of the block."""
        try:
            yield
        except NoResult as error:
            plt.close("all")
            self.left_out.append(subject)
            self.say(f"*Left out: {subject}, as {error}.*")

    def figure(self, file: str, *caption: str) -> None:
        """The figure just drawn. It is exported as figures/<file>, a .png or a .jpeg."""
        plt.savefig(data := BytesIO(), format=file.rpartition(".")[2], dpi=110, facecolor="white")
        plt.close()
        display(Image(data.getvalue()), metadata={"file": file})
        self.say(f"**{self._number('Figure', file)}.**", *caption)

    def table(self, table: Table, *caption: str, digits: int = 3) -> None:
        self.say(to_markdown(table, digits))
        if caption:
            self.say(f"**{self._number('Table', caption[0])}.**", *caption)

    def _number(self, kind: str, name: str) -> str:
        """A cell that is run again keeps its number."""
        if name not in (names := self._numbered[kind]):
            names.append(name)
        return f"{kind} {names.index(name) + 1}"
