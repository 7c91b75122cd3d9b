"""Left and right, as joints' names give them."""

import re
from collections.abc import Sequence

# LeftFoot, left_hip, L_Knee, foot.L, lThigh, LHipJoint, "Bip01 L Calf" and lfemur.
_WORD = re.compile("left|Left|LEFT")
_LETTER = re.compile(r"(?<![A-Za-z])[Ll]|(?<=[a-z0-9])L(?![a-z])|(?<=^[FHR])L(?![A-Za-z])")
_RIGHT = {"left": "right", "Left": "Right", "LEFT": "RIGHT", "l": "r", "L": "R"}


def side_pairs(joints: Sequence[str]) -> list[tuple[int, int]]:
    """The index of each left joint, and that of its right partner."""
    # Exporters number the joints, as in b_LeftHand_011 and b_RightHand_08.
    stems = [re.sub(r"_\d+$", "", name) for name in joints]
    if len(set(stems)) == len(stems):
        joints = stems
    index = {name.lower(): i for i, name in enumerate(joints)}
    pairs = []
    for left, name in enumerate(joints):
        for mark in [*_WORD.finditer(name), *_LETTER.finditer(name)]:
            other = name[: mark.start()] + _RIGHT[mark.group()] + name[mark.end() :]
            if other.lower() in index:
                pairs.append((left, index[other.lower()]))
                break
    return pairs
