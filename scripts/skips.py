"""Names the skipped tests in a JUnit report of CTest, pytest or node.

    python3 scripts/skips.py REPORT.xml SHARED_FOLDER

With the shared test data present every test can run, so there a skip is a failure.
"""

import sys
from pathlib import Path
from xml.etree import ElementTree


def skipped_tests(report: Path) -> list[str]:
    return [
        case.attrib["name"]
        for case in ElementTree.parse(report).iter("testcase")
        if case.find("skipped") is not None or case.get("status") == "disabled"
    ]


def main(report: Path, shared: Path) -> None:
    names = skipped_tests(report)
    for name in names:
        print(f"Skipped: {name}", file=sys.stderr)
    if names and shared.exists():
        sys.exit(f"No test may be skipped while {shared} is there.")
    if names:
        print(f"{len(names)} skipped, which is allowed without {shared}.", file=sys.stderr)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
