"""What `scripts/ports bare` asks of an installed package: main_job.py SOURCE ARCHIVE"""

import pathlib
import subprocess
import sys

import tarsus

source, output = sys.argv[1:]
report = tarsus.compress(source, output=output, error="0.1mm")
assert all(0 < clip.max_error <= 1e-4 for clip in report.clips)
assert tarsus.Archive.open(output).clip().matrices(0.5).shape[-2:] == (4, 4)

program = pathlib.Path(sys.executable).with_name("tarsus")
subprocess.run([program, "compress", source, "--error", "0.1mm", "-o", "again.tarsus"], check=True)
assert pathlib.Path("again.tarsus").read_bytes() == pathlib.Path(output).read_bytes()
