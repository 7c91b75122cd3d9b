"""Prints Tarsus's side of the tables in docs/benchmarks.md. Run it through scripts/bench."""

import csv
import json
import resource
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TARSUS = ROOT / "build/release/bin/tarsus"
NATIVE: list[str | Path] = [ROOT / "build/release/bin/tarsus_workloads"]
WASM: list[str | Path] = [
    "node",
    "--no-warnings",
    "--no-turbo-fast-api-calls",  # As in cmake/toolchains/wasm.cmake.
    ROOT / "cmake/toolchains/run-wasi.mjs",
    ROOT / "build/wasm/bin/tarsus_workloads.wasm",
]
TIMING_ROUNDS = 5

# gltfpack 1.3 after Brotli, at its default and its finer settings: bytes, worst error in mm.
GLTFPACK = {
    "Knight.glb": [(217_972, 1.40), (297_627, 0.13)],
    "m2m_fox.glb": [(32_500, 1.72), (45_848, 0.25)],
    "m2m_dragon.glb": [(16_729, 5.20), (24_059, 0.48)],
}


@dataclass(frozen=True)
class Source:
    """A file, read as the peers read some of its clips."""

    file: str
    unit: str
    rate: str | None

    @property
    def group(self) -> str:
        name = Path(self.file).name
        if self.rate:
            return "game clips"
        return "120 Hz capture" if name.startswith("cmu") else "30 Hz capture"


def run(*command: str | Path) -> bytes:
    result = subprocess.run(command, capture_output=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{command[0]} exited with {result.returncode}. {result.stderr.decode()}")
    return result.stdout


def compress(file: Path, out: Path, error_mm: float, *options: str) -> Any:
    common = ["--error", f"{error_mm}mm", "--shell", "3cm", "--json"]
    # The peers store neither of these.
    common += ["--no-meshes", "--no-locomotion"]
    return json.loads(run(TARSUS, "compress", file, "-o", out, *common, *options))


def read_peers(shared: Path) -> dict[Source, dict[int, dict[str, str]]]:
    """The peers' figures for each source, by the index of the clip."""
    sources: dict[Source, dict[int, dict[str, str]]] = defaultdict(dict)
    with (shared / "peers/sizes.tsv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            file, _, clip = row["file"].partition("#")
            source = Source(file, row["metres_per_unit"], row["fps"] if clip else None)
            sources[source][int(clip.partition(":")[0] or 0)] = row
    return sources


def print_sizes(shared: Path, folder: Path, error_mm: float, effort: str) -> None:
    ours: dict[str, int] = defaultdict(int)
    acl: dict[str, int] = defaultdict(int)
    for source, rows in read_peers(shared).items():
        options = ["--unit", source.unit, "--effort", effort]
        options += ["--rate", source.rate] if source.rate else []
        report = compress(shared / "corpus" / source.file, folder / "clip", error_mm, *options)
        for index, row in rows.items():
            theirs = row[f"acl_restpose_bytes_at_{error_mm:g}mm"]
            if theirs != "NA":
                ours[source.group] += report["clips"][index]["bytes"]
                acl[source.group] += int(theirs)
    for group, size in ours.items():
        print(
            f"  {group:15} {error_mm:3g} mm {effort:8} {size:10,} {size / acl[group]:6.3f} of ACL"
        )


def print_downloads(shared: Path, folder: Path) -> None:
    for name, settings in GLTFPACK.items():
        for theirs, error_mm in settings:
            compress(shared / "corpus/gltf" / name, folder / "clip", error_mm)
            size = len(run("brotli", "--quality=11", "--stdout", folder / "clip"))
            print(f"  {name:15} {error_mm:4.2f} mm {size:10,} {size / theirs:6.3f} of gltfpack")


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def make_archives(shared: Path, folder: Path, kind: str, effort: str) -> list[Path]:
    files = {source.file: source.unit for source in read_peers(shared)}
    archives = []
    start = processor_seconds()
    for file, unit in files.items():
        if file.startswith(kind):
            archives.append(folder / f"{Path(file).stem}.tarsus")
            options = ["--unit", unit, "--effort", effort, "--threads", "1"]
            compress(shared / "corpus" / file, archives[-1], 0.1, *options)
    print(f"  {kind:4} read and compress, {effort}: {processor_seconds() - start:.2f} s")
    return archives


def print_speeds(archives: list[Path], kind: str) -> None:
    # Alternated, so that a busy moment does not fall on one of them alone.
    rounds = [
        [json.loads(run(*program, *archives)) for program in (NATIVE, WASM)]
        for _ in range(TIMING_ROUNDS)
    ]
    for workload in rounds[0][0]:
        native, wasm = (min(times[i][workload] for times in rounds) for i in (0, 1))
        print(
            f"  {kind:4} {workload:8} {native:4.0f} ns a pose;"
            f" WebAssembly {wasm:4.0f} ns, {wasm / native:.2f} times that"
        )


def main() -> None:
    shared = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("Bytes")
        for effort in ("default", "fast"):
            for error_mm in (0.1, 1):
                print_sizes(shared, folder, error_mm, effort)
        print("Bytes after Brotli")
        print_downloads(shared, folder)
        print("Time")
        for kind in ("bvh", "gltf"):
            make_archives(shared, folder, kind, "fast")
            print_speeds(make_archives(shared, folder, kind, "default"), kind)


if __name__ == "__main__":
    main()
