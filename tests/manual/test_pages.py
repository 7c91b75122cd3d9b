"""Nothing in the manual is left unrun, and nothing that it links to is missing."""

import re

import pytest
from pages import PAGES, ROOT, all_blocks, blocks, commands

# The test that runs all of a page's blocks in a language.
RUNNERS = {
    ("docs/python.md", "python"): "tests/manual/test_python.py",
    ("docs/research.md", "python"): "tests/manual/test_python.py",
    ("web/README.md", "js"): "web/test/package.test.js",
    ("web/README.md", "sh"): "web/test/package.test.js",
    ("docs/three.md", "js"): "web/test/setups.test.js",
    ("docs/three.md", "jsx"): "web/test/setups.test.js",
    ("docs/three.md", "html"): "web/test/setups.test.js",
    ("docs/ar-web.md", "js"): "web/test/ar_engines.test.js",
    ("docs/ar-web.md", "html"): "web/test/ar_engines.test.js",
    ("docs/installing.md", "sh"): "tests/packages",
    ("docs/installing.md", "cmake"): "tests/packages",
    ("examples/hexapod/README.md", "sh"): "tests/packages",
}


def read(path):
    path = ROOT / path
    return "".join(file.read_text() for file in (path.glob("*.py") if path.is_dir() else [path]))


def is_excerpt(text, source):
    lines = iter(line.strip() for line in source.splitlines())
    return all(line.strip() in lines for line in text.splitlines() if line)


@pytest.mark.parametrize("page", PAGES)
def test_every_block_is_run(page):
    name = page.split("/")[-1].removesuffix(".md")
    for language, text in all_blocks(page):
        if (page, language) in RUNNERS:
            assert page in read(RUNNERS[page, language])
        elif language == "sh":
            for line in commands(text):
                assert line.startswith("tarsus ") or f"() {{ {line}; }}" in read(".ci/run"), line
        elif language == "cpp":
            number = blocks(page, "cpp").index(text) + 1
            assert f'"{name}_{number}.inc"' in read("tests/manual/snippets_test.cpp")
        elif language == "c":
            assert any(is_excerpt(text, read(path)) for path in ROOT.glob("examples/c/*.c"))
        elif language in ("toml", "json"):
            assert f'"{page}"' in read("tests/manual/stand_ins.py")
        else:
            assert language == "", "nothing runs this language"


def anchors(path):
    titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
