"""Every relative link of the pages and saved notebooks must work on GitHub and in JupyterLab."""

import json
import re
from collections import Counter
from functools import cache
from itertools import pairwise
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from projects import ROOT

PATTERNS = (
    *("README.md", "docs/*.md", "data/README.md", "data/tables/README.md", "data/watched/README.md"),
    *("notebooks/README.md", "notebooks/*.ipynb", "overview/*.md", "results/*/*.ipynb"),
)
PAGES = sorted(file for pattern in PATTERNS for file in ROOT.glob(pattern))
MARKDOWN = MarkdownIt().enable("table")


@cache
def tokens(file):
    texts = [file.read_text(encoding="utf-8")]
    if file.suffix == ".ipynb":
        cells = json.loads(texts[0])["cells"]
        texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"]
        outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", ())]
        texts += ["".join(data.get("text/markdown", "")) for data in outputs]
    blocks = [block for text in texts for block in MARKDOWN.parse(text)]
    return [token for block in blocks for token in (block, *(block.children or ()))]


def in_html(file, attribute):
    html = "".join(token.content for token in tokens(file) if token.type.startswith("html"))
    return re.findall(rf'\s(?:{attribute})="([^"]*)"', html)


def links(file):
    found = [token.attrGet("href") or token.attrGet("src") for token in tokens(file)]
    return [
        unquote(link) for link in found + in_html(file, "href|src") if link and not re.match(r"\w+:", link)
    ]


def headings(file):
    lines = [line for tag, line in pairwise(tokens(file)) if tag.type == "heading_open"]
    return ["".join(t.content for t in line.children if t.type in ("text", "code_inline")) for line in lines]


def github_sections(file):
    """In lower case, without punctuation, and numbered where they repeat."""
    slugs = Counter(re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings(file))
    numbered = {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}
    return numbered | set(in_html(file, "id"))


def jupyter_sections(file):
    """Only spaces change."""
    return {text.replace(" ", "-") for text in headings(file)} | set(in_html(file, "id"))


def faults(file, pages=PAGES):
    found = []
    for link in links(file):
        path, _, section = link.partition("#")
        target = (file.parent / path).resolve() if path else file
        if not target.exists():
            found.append(f"{link}: no such file")
        elif not section:
            continue
        elif target.suffix not in (".md", ".ipynb") or section not in github_sections(target):
            found.append(f"{link}: no such section on GitHub")
        elif section not in jupyter_sections(target):
            found.append(f'{link}: JupyterLab needs <a id="{section}"></a> above the heading')
        elif not path and any(section in jupyter_sections(page) for page in pages if page != file):
            found.append(f"{link}: JupyterLab may find it in another open page, so link to {file.name}{link}")
    return found


@pytest.mark.parametrize("file", PAGES, ids=lambda file: str(file.relative_to(ROOT)))
def test_links_work(file):
    assert faults(file) == []


@pytest.mark.parametrize(
    ("link", "fault"),
    [
        ("[a](b.md#the-cut)", None),
        ("[a](b.md#fit) [b](#own) [c](https://example.org/#x) `[d](c.md)`", None),
        ("[a](c.md)", "no such file"),
        ("| a |\n|---|\n| ![a](c.png) |", "no such file"),
        ('<img src="c.png">', "no such file"),
        ("[a](b.md#comment)", "on GitHub"),
        ("[a](b.md#Why-not?)", "on GitHub"),
        ("[a](b.md#why-not)", "JupyterLab needs"),
        ("[a](#fit)", "another open page"),
    ],
)
def test_a_faulty_link_is_found(tmp_path, link, fault):
    a, b = tmp_path / "a.md", tmp_path / "b.md"
    a.write_text(f"## fit\n## own\n\n{link}")
    b.write_text('<a id="the-cut"></a>\n\n## The cut\n## `fit`\n## Why not?\n```\n# comment\n```')
    assert [fault in found for found in faults(a, [a, b])] == [True] * bool(fault)


@pytest.mark.parametrize(("folder", "pattern"), [("notebooks", "*.ipynb"), ("docs", "*.md")])
def test_a_folders_readme_links_to_all_its_pages(folder, pattern):
    listed = {link.partition("#")[0] for link in links(ROOT / folder / "README.md")}
    assert {file.name for file in (ROOT / folder).glob(pattern)} - listed <= {"README.md"}
