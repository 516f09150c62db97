"""The browsing page."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from commands import AWKWARD, rows, run


@pytest.mark.skipif(not shutil.which("chromium"), reason="the browsing page needs chromium on PATH")
def test_the_page_in_a_browser(model, scenes, tmp_path):
    table = scenes.parent / "awkward.csv"
    for _ in range(2):  # the second page replaces the first
        run("browse", model, scenes, "--keywords", table, "-o", tmp_path / "site")
    visitor = """<script>onload = async () => {
      const all = (selector, key) => [...document.querySelectorAll(selector)].map(node => node[key]);
      const seen = {clusters: all("main h2", "textContent")};
      document.querySelectorAll("section > button").forEach(more => more.click());
      seen.pictures = all("main img", "alt");
      document.querySelector("input").value = "Sea in the =1+1";
      document.querySelector("input").dispatchEvent(new Event("input"));
      [seen.found, seen.status] = [all("main img", "alt"), all("#status", "textContent")[0]];
      document.querySelector(".grid button").click();
      const images = [document.querySelector("main img"), document.querySelector("dialog[open] img")];
      await Promise.all(images.map(image => image.complete || new Promise(done => image.onload = done)));
      seen.widths = images.map(image => image.naturalWidth);
      [seen.regions, seen.markup] = [all("#regions", "textContent")[0], all("b", "tagName")];
      document.title = JSON.stringify(seen);
    }</script>"""
    page = tmp_path / "site" / "index.html"
    page.write_text(page.read_text(encoding="utf-8") + visitor, encoding="utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    flags += "--disable-component-update --disable-sync --virtual-time-budget=20000 --dump-dom"
    flags += " --no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    browser = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    shown = subprocess.run(browser, capture_output=True, text=True, timeout=180, check=True).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", shown)[1]))
    ranked = rows("search", model, scenes, "Sea in the =1+1", "--keywords", table)
    scores = {row["file"]: float(row["score"]) for row in ranked}
    assert sorted(seen["pictures"]) == sorted(scores) and seen["status"] == "Unknown words: in, the"
    assert [scores[name] for name in seen["found"]] == pytest.approx(list(scores.values())[:48], rel=0.01)
    assert AWKWARD["building"] in " ".join(seen["clusters"]) and not seen["markup"]
    assert min(seen["widths"]) > 50 and len(seen["regions"].split(", ")) == 8
