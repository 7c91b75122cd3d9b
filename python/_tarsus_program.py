"""Starts the wheel's `tarsus` program. This is outside the package so as not to import NumPy."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "tarsus", "bin", "tarsus")
    if sys.platform == "win32":
        import subprocess

        # Windows cannot replace a process. Ctrl-C reaches both, and is the program's to handle.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([program + ".exe", *sys.argv[1:]]))
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program, [program, *sys.argv[1:]])
