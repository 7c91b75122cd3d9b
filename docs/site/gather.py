"""A hook for MkDocs, which brings in the manual, the files that it links to, and the references."""

import posixpath
import re
from functools import partial
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[2]
PAGES = ("*.md", "docs/*.md", "web/*.md", "examples/*/*.md")
LINK = re.compile(r"(?<=\]\()(?!http)[^)#]+")


def source_page(path: str) -> str:
    """A browser would download most source files, so each gets a page, as does a folder of them."""
    if (ROOT / path).is_dir():
        inside = sorted(file.relative_to(ROOT).as_posix() for file in (ROOT / path).iterdir())
        return f"# {path}\n\n" + "\n".join(f"#{source_page(file)}" for file in inside)
    language = {".hpp": "cpp", ".h": "c", ".ino": "cpp"}.get(
        Path(path).suffix, Path(path).suffix[1:]
    )
    return f"# {path}\n\n````{language or 'text'}\n{(ROOT / path).read_text()}````\n"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    def add(uri: str, content: str | bytes) -> None:
        if files.get_file_from_path(uri) is None:
            files.append(File.generated(config, uri, content=content))

    def relinked(page: str, found: re.Match[str]) -> str:
        link = found[0]
        path = posixpath.normpath(posixpath.join(posixpath.dirname(page), link))
        if path.startswith("docs/pictures/"):
            add(path, (ROOT / path).read_bytes())
        elif not path.endswith(".md"):
            add(f"{path}.md", source_page(path))
            return f"{link}.md"
        return link

    for file in (file for pattern in PAGES for file in ROOT.glob(pattern)):
        page = file.relative_to(ROOT).as_posix()
        add(page, LINK.sub(partial(relinked, page), file.read_text()))
    built = ROOT / "build/reference"
    for file in filter(Path.is_file, built.rglob("*")):
        add(f"reference/{file.relative_to(built).as_posix()}", file.read_bytes())
    return files
