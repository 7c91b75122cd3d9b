"""The manual's pages, and their blocks of code."""

import pathlib
import re

ROOT = pathlib.Path(__file__).parents[2]
PAGES = sorted(
    path.relative_to(ROOT).as_posix()
    for pattern in ("*.md", "docs/*.md", "web/*.md", "examples/*/*.md")
    for path in ROOT.glob(pattern)
)


def all_blocks(page):
    """Each block's language, which may be "", and its text."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def blocks(page, language):
    return [text for given, text in all_blocks(page) if given == language]


def block_with(page, words):
    (text,) = [text for _, text in all_blocks(page) if words in text]
    return text


def commands(text):
    return [line for line in (re.sub(r"\s*#.*", "", line) for line in text.splitlines()) if line]
