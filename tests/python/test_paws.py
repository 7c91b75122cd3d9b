"""A dog as captures have it: no rest pose, and legs that end at the wrist and the hock."""

import tarsus


def limb(names, at, lengths):
    """Each bone lies along its joint's x, and the paw is the last one's End Site."""
    offsets = [at] + [f"{length} 0 0" for length in lengths]
    joints = "".join(
        f"JOINT {name} {{ OFFSET {offset} CHANNELS 1 Zrotation\n"
        for name, offset in zip(names, offsets, strict=False)
    )
    return f"{joints} End Site {{ OFFSET {offsets[-1]} }}\n" + "}\n" * len(names)


def test_all_four_paws_of_a_standing_dog_are_in_contact(tmp_path):
    sides = [("Left", -0.05), ("Right", 0.05)]
    legs = "".join(
        limb([side + name for name in names], f"{x} 0 {z}", lengths)
        for names, x, lengths in [
            (["Shoulder", "Arm", "ForeArm", "Hand"], 0.4, [0.05, 0.17, 0.18, 0.1]),
            (["UpLeg", "Leg", "Foot"], 0, [0.18, 0.18, 0.14]),
        ]
        for side, z in sides
    )
    # Markers put the paws a little above the floor.
    frame = "0 0.53 0 " + "-90 10 -20 10 " * 2 + "-80 -20 10 " * 2 + "\n"
    path = tmp_path / "dog.bvh"
    path.write_text(
        "HIERARCHY\nROOT Hips { OFFSET 0 0 0 CHANNELS 3 Xposition Yposition Zposition\n"
        f"{legs}}}\nMOTION\nFrames: 60\nFrame Time: 0.02\n{frame * 60}"
    )
    contacts = tarsus.Scene.open(path, unit="m").find_locomotion().clip().contacts
    assert len({contact.joint for contact in contacts}) == 4
