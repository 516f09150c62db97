"""The stage `overview`: notebook 00 as pages under overview/, and the README's tables."""

import re
from pathlib import Path

from wordpix.pipeline.notebooks import executed, put_in_place
from wordpix.report.headline import readme_tables
from wordpix.report.pages import pages_of
from wordpix.report.results import Results
from wordpix.storage import scratch_folder, whole_file

_TABLE = re.compile(r"(<!-- The stage `overview` writes (\w+)\. -->\n).*?(<!-- end -->)", re.DOTALL)


def publish_overview(root: Path) -> None:
    with scratch_folder(root / "data") as staging:
        notebook = executed(root, "00_overview", staging=staging, up="../")
        for name, content in pages_of(notebook).items():
            with whole_file(staging / name) as draft:
                draft.write_bytes(content)
        put_in_place(staging, root / "overview")
    if (readme := root / "README.md").exists():
        text = with_tables(readme.read_text(encoding="utf-8"), Results())
        with whole_file(readme) as draft:
            draft.write_text(text, encoding="utf-8", newline="\n")


def with_tables(readme: str, results: Results) -> str:
    tables = readme_tables(results)
    return _TABLE.sub(lambda place: f"{place[1]}\n{tables[place[2]]}\n\n{place[3]}", readme)
