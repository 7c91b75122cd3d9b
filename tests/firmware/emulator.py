"""Exports a robot, builds its library for a Cortex-M, and gives it orders under QEMU."""

import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
TARSUS = ROOT / "build/release/bin/tarsus"

M4F = ["-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
M0 = ["-mcpu=cortex-m0plus"]
# As Arduino's cores compile.
FLAGS = "-mthumb -Os -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-use-cxa-atexit".split()
FLAGS += "-ffunction-sections -fdata-sections -Wall -Wextra -Werror".split()
KINDS = ["begin", "walk", "pose", "gait", "silence", "cut", "message", "release"]
FAULTS = [
    None,
    "not started",
    "bad request",
    "pose",
    "collision",
    "sensor",
    "brink",
    "servo",
    "port",
]


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def compiled(source, output, cpu, *flags):
    run("arm-none-eabi-g++", *cpu, *FLAGS, *flags, "-c", "-x", "c++", source, "-o", output)
    return output


def order(kind="walk", repeats=1, name="", flag=False, tilt=None, contacts=None, **values):
    speeds = [values.pop(key, 0) for key in ("speed", "sideways", "turn", "roll", "pitch", "yaw")]
    shift, foot = values.pop("shift", (0, 0, 0)), values.pop("foot", (0, 0, 0))
    flag = values.pop("sit", flag)
    assert not values
    return struct.pack(
        "<2I32s4I14f",
        *(KINDS.index(kind), repeats, name.encode()),
        *(flag, tilt is not None, contacts is not None, contacts or 0),
        *(*speeds, *shift, *(tilt or (0, 0)), *foot),
    )


@dataclass
class Result:
    instructions: int
    heap_calls: int
    fault: str | None
    at_rest: bool
    odometry: tuple
    goals: np.ndarray
    angles: np.ndarray


@dataclass
class Run:
    results: list
    wire: bytes
    messages: list
    memory: dict


class Firmware:
    def __init__(self, folder, robot, *options, cpu=M4F):
        self.folder, self.cpu, self.source = folder, cpu, folder / "Spider/src"
        run(TARSUS, "robot", "export", robot, *options, "-o", folder / "Spider")
        include = ["-std=gnu++20", "-I", self.source]
        self.library = compiled(self.source / "Tarsus.cpp", folder / "tarsus.o", cpu, *include)
        self.board = compiled(HERE / "board.inc", folder / "board.o", cpu, *include)
        lax = "-Wno-missing-field-initializers"
        self.program = self.linked(
            compiled(HERE / "player.inc", folder / "player.o", cpu, lax, *include)
        )

    def linked(self, main, *others):
        program = main.with_suffix(".elf")
        run(
            *("arm-none-eabi-g++", *self.cpu, "-mthumb", "-nostartfiles", "-T", HERE / "mps2.ld"),
            *("--specs=nano.specs", "--specs=nosys.specs"),
            "-Wl,--gc-sections,--wrap=_malloc_r,--wrap=_free_r",
            *(self.board, main, *others, self.library, "-o", program),
        )
        return program

    def flash(self):
        text, data = run("arm-none-eabi-size", self.program).splitlines()[1].split()[:2]
        return int(text) + int(data)

    def emulate(self, program):
        run(
            *("timeout", 300, "qemu-system-arm", "-M", "mps2-an386", "-icount", "shift=0"),
            *("-display", "none", "-serial", "none", "-monitor", "none", "-nic", "none"),
            *("-semihosting", "-kernel", program),
            cwd=self.folder,
        )

    def play(self, orders):
        (self.folder / "orders").write_bytes(b"".join(orders))
        self.emulate(self.program)
        data, at, results = (self.folder / "results").read_bytes(), 0, []
        while at < len(data):
            spent, calls, fault, rests, joints, *odometry = struct.unpack_from("<5I4f", data, at)
            pairs = np.frombuffer(data, "<f4", 2 * joints, at + 36).astype(float)
            results.append(
                Result(spent, calls, FAULTS[fault], bool(rests), odometry, pairs[::2], pairs[1::2])
            )
            at += 36 + 8 * joints
        assert len(results) == len(orders)
        sizes = struct.unpack("<3I", (self.folder / "memory").read_bytes())
        return Run(
            results,
            (self.folder / "wire").read_bytes(),
            (self.folder / "messages").read_text().splitlines(),
            dict(zip(("statics", "heap", "stack"), sizes, strict=True)),
        )
