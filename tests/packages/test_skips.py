"""scripts/skips.py, on the reports that each test runner writes."""

import subprocess
import sys
from pathlib import Path

import pytest
from pages import ROOT

# A file with the tests `runs` and `idles`, what makes the second skip, and the command.
RUNNERS = {
    "ctest": (
        "CTestTestfile.cmake",
        "add_test(runs true)\nadd_test(idles echo why)\n{skip}\n",
        "set_tests_properties(idles PROPERTIES SKIP_REGULAR_EXPRESSION why)",
        "ctest --output-junit report.xml",
    ),
    "ctest, disabled": (
        "CTestTestfile.cmake",
        "add_test(runs true)\nadd_test(idles true)\n{skip}\n",
        "set_tests_properties(idles PROPERTIES DISABLED ON)",
        "ctest --output-junit report.xml",
    ),
    "pytest": (
        "test_it.py",
        "import pytest\ndef test_runs(): pass\ndef test_idles(): pass; {skip}\n",
        "pytest.skip()",
        f"{sys.executable} -m pytest --junit-xml report.xml",
    ),
    "node": (
        "it.test.cjs",
        "const test = require('node:test'); test('runs', () => {{}}); "
        "test('idles', (context) => {{ {skip} }});",
        "context.skip()",
        "node --test --test-reporter=junit --test-reporter-destination=report.xml",
    ),
}


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_skip_is_named_and_fails_only_beside_the_shared_data(runner: str, tmp_path: Path) -> None:
    name, source, skip, command = RUNNERS[runner]

    def check(skip: str, shared: Path) -> tuple[int, bool, bool]:
        (tmp_path / name).write_text(source.format(skip=skip))
        subprocess.run(command, shell=True, cwd=tmp_path, check=True)
        done = subprocess.run(
            [sys.executable, ROOT / "scripts/skips.py", tmp_path / "report.xml", shared],
            capture_output=True,
            text=True,
        )
        return done.returncode, "idles" in done.stderr, "runs\n" in done.stderr

    assert check("", shared=tmp_path) == (0, False, False)
    assert check(skip, shared=tmp_path) == (1, True, False)
    assert check(skip, shared=tmp_path / "absent") == (0, True, False)
