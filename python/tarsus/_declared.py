# Written from the C++ tables of fields. To change it, change those and build the target
# `declarations`.

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Required, TypedDict

from numpy.typing import ArrayLike, NDArray

from ._record import Record


@dataclass(frozen=True, eq=False)
class WalkState(Record):
    """A walker after a tick.

    angles
        What to send to the joints.
    body
        Its position and its quaternion, in the world.
    planted
        For each leg, whether its foot bears weight.
    margin
        By how much the centre of mass is inside the planted feet. In metres.
    distance
        The length of its path so far. In metres.
    speed_share
        The fraction of the commanded speeds that the legs can keep up.
    at_rest
        Whether nothing moves, nor will until the command changes.
    feet
        For each leg, x, y and z of its foot in the world. In metres.
    slowest_joint
        The joint whose top speed sets `speed_share`, if one does.
    posture_share
        The fraction of the commanded height and tilt that leaves room for a step.
    held_back
        Whether this tick was slowed further, for a joint's speed, a leg's reach or balance.
    seated
        Whether it is at rest, and sitting.
    heading_known
        False for good once planar legs of two joints have turned, by an angle that only a gyroscope
        can tell.
    """

    _length: ClassVar[int | None] = 7
    angles: NDArray[Any]
    body: NDArray[Any]
    planted: NDArray[Any]
    margin: float
    distance: float
    speed_share: float
    at_rest: bool
    feet: NDArray[Any]
    slowest_joint: int | None
    posture_share: float
    held_back: bool
    seated: bool
    heading_known: bool


@dataclass(frozen=True, eq=False)
class GatheredFile(Record):
    """What one input gave.

    path
        Its name.
    clips
        Under their final names.
    missing_joints
        The rig's joints that it lacks.
    extra_joints
        Its joints that the rig lacks.
    """

    path: str
    clips: tuple[str, ...]
    missing_joints: tuple[str, ...]
    extra_joints: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class ClipReport(Record):
    """What compression did to one clip.

    name
        The clip's name.
    frames
        How many its source has.
    raw_bytes
        40 for each joint and 4 for each float track, in each frame.
    bytes
        All that it adds to the archive.
    max_error
        What no point passes at any time; it is proved. In metres.
    max_error_between_frames
        As measured half-way between rows; never more than `max_error`. In metres.
    error_bound
        The bound that it was held to, or its loosest joint. In metres.
    is_loosened
        Whether floats could not hold the default error, so that the bound is more.
    rows
        The poses that are stored.
    worst_joint
        The joint with `max_error`.
    worst_time
        When it has that. In seconds.
    track_error_bound
        The bound of its loosest float track; 0 if it has none.
    max_track_error
        What no float track passes at any time.
    track_error
        The same as `track_error_bound`.
    error_mm
        The same as `error_bound`. In millimetres.
    max_error_mm
        The same as `max_error`. In millimetres.
    max_error_between_frames_mm
        The same as `max_error_between_frames`. In millimetres.
    """

    _length: ClassVar[int | None] = 6
    name: str
    frames: int
    raw_bytes: int
    bytes: int
    max_error: float
    max_error_between_frames: float
    error_bound: float
    is_loosened: bool
    rows: int
    worst_joint: str
    worst_time: float
    track_error_bound: float
    max_track_error: float
    track_error: float
    error_mm: float
    max_error_mm: float
    max_error_between_frames_mm: float


@dataclass(frozen=True, eq=False)
class CompressReport(Record):
    """What went into an archive.

    output
        The archive's name; empty for a scene in memory.
    bytes
        Its size.
    joints
        How many the rig has.
    error_bound
        The bound that holds in all clips that have none of their own. In metres.
    error_mm
        The same as `error_bound`. In millimetres.
    rig
        The file that gave the rig.
    files
        The inputs.
    clips
        In the archive's order.
    skipped
        The error of each input that was passed over.
    notes
        What the user should know.
    """

    output: str
    bytes: int
    joints: int
    error_bound: float
    error_mm: float
    rig: str
    files: tuple[GatheredFile, ...]
    clips: tuple[ClipReport, ...]
    skipped: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class SavedFile(Record):
    """A file that a job wrote.

    path
        Its name.
    bytes
        Its size.
    clips
        The clips in it.
    """

    path: str
    bytes: int
    clips: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class ConvertReport(Record):
    """What a conversion wrote.

    outputs
        The files.
    joints
        How many the rig has.
    unit
        The outputs' unit. In metres.
    skipped
        The error of each input that was passed over.
    notes
        What the user should know.
    """

    outputs: tuple[SavedFile, ...]
    joints: int
    unit: float
    skipped: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class PackReport(Record):
    """What went into a packed GLB.

    output
        Its name.
    bytes
        Its size, before a server compresses it.
    clip_bytes
        Those of the clips and the graph.
    joints
        How many the rig has.
    error_bound
        What no vertex passes at any time of any clip. In metres.
    mesh_error
        The most of that which rounding the meshes takes, from their decoded data. In metres.
    has_graph
        Whether it holds a graph.
    clips
        In the source's order.
    skipped
        The error of each input that was passed over.
    notes
        What the user should know.
    """

    output: str
    bytes: int
    clip_bytes: int
    joints: int
    error_bound: float
    mesh_error: float
    has_graph: bool
    clips: tuple[ClipReport, ...]
    skipped: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class JointPair(Record):
    """A joint of the source, and the one of the rig that follows it.

    role
        Such as hips or left_shin; a pair with an empty one copies the joint's rotation from its
        rest pose.
    source
        Empty for none.
    target
        Empty for none.
    """

    role: str
    source: str
    target: str


@dataclass(frozen=True, eq=False)
class Worst(Record):
    """The worst of one measure over a clip.

    value
        How much.
    time
        When. In seconds.
    part
        The joint, the link or the pair of links.
    """

    value: float
    time: float
    part: str


@dataclass(frozen=True, eq=False)
class RobotClip(Record):
    """A clip on a robot, as it was verified.

    name
        The clip's.
    frames
        How many were written.
    rate
        Their rate. In hertz.
    added_time
        By how much it was slowed. In seconds.
    past_limit
        Radians past a joint's limit.
    speed
        A joint's speed, as a fraction of its top speed.
    speed_asked
        The fraction that the source asks for.
    sinking
        Metres under the floor.
    floating
        Metres from a planted sole to the floor.
    sliding
        Metres that any touching point of a planted sole slides.
    turning_steps
        Steps of soles that have no corner to turn on.
    support_floating
        Metres from a resting hand or knee to the floor.
    support_sliding
        Metres that a resting hand or knee slides.
    overlap
        Metres by which two links overlap.
    flip
        A joint's step, as a fraction of a flip.
    root_flip
        The root's step, as a fraction of a flip.
    departure
        Radians between a bone and the source's.
    mean_departure
        The mean of that. In radians.
    trunk_departure
        Radians between the line from the hips to the shoulders and the source's.
    """

    name: str
    frames: int
    rate: float
    added_time: float
    past_limit: Worst
    speed: Worst
    speed_asked: Worst
    sinking: Worst
    floating: Worst
    sliding: Worst
    turning_steps: int
    support_floating: Worst
    support_sliding: Worst
    overlap: Worst
    flip: Worst
    root_flip: Worst
    departure: Worst
    mean_departure: float
    trunk_departure: Worst


@dataclass(frozen=True, eq=False)
class RetargetReport(Record):
    """How clips were moved onto a rig.

    map
        Which joint follows which.
    outputs
        The files.
    clips
        What compression did, if the output is an archive.
    notes
        What the user should know.
    robot_clips
        What was verified, if the rig is a robot.
    """

    map: tuple[JointPair, ...]
    outputs: tuple[SavedFile, ...]
    clips: tuple[ClipReport, ...]
    notes: tuple[str, ...]
    robot_clips: tuple[RobotClip, ...]


@dataclass(frozen=True, eq=False)
class Frame(Record):
    """A position and a rotation.

    position
        Of its origin. In metres.
    rotation
        A quaternion: x, y, z, w.
    """

    position: tuple[float, ...]
    rotation: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class WalkReport(Record):
    """A recorded walk, as measured by forward kinematics.

    gait
        The one that it began with.
    static
        Whether that gait balances without momentum.
    seconds
        The time of the last frame. In seconds.
    frames
        How many there are.
    distance_m
        The length of its path. In metres.
    max_foot_slip_mm
        The farthest that a planted foot moved. In millimetres.
    min_stability_margin_mm
        The least by which the centre of mass was inside the support polygon. In millimetres.
    max_joint_speed_share
        The highest speed of any joint, as a fraction of its limit.
    speed_reduced
        Whether it was slower than asked.
    speed_share
        The least fraction of the commanded speeds that it kept up.
    posture_share
        The same for the change of height and tilt.
    body
        Where it ended, with z up, if that is known.
    heading_known
        False if it turned on planar legs of two joints.
    bytes
        The output's size, if there is one.
    raw_bytes
        For an archive: the size before compression.
    error_mm
        For an archive: its bound. In millimetres.
    max_error_mm
        For an archive: its worst error. In millimetres.
    notes
        What the user should know.
    """

    gait: str
    static: bool
    seconds: float
    frames: int
    distance_m: float
    max_foot_slip_mm: float
    min_stability_margin_mm: float
    max_joint_speed_share: float
    speed_reduced: bool
    speed_share: float
    posture_share: float
    body: Frame | None
    heading_known: bool
    bytes: int | None
    raw_bytes: int | None
    error_mm: float | None
    max_error_mm: float | None
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Placement(Record):
    """A place on the ground, with y up.

    position
        In the world. In metres.
    heading
        About +y. In radians.
    """

    position: tuple[float, ...]
    heading: float


@dataclass(frozen=True, eq=False)
class TimedEvent(Record):
    """A named instant.

    time
        When it is. In seconds.
    name
        What it is called.
    """

    time: float
    name: str


@dataclass(frozen=True, eq=False)
class CrowdReport(Record):
    """The crowd that played beside a character.

    figures
        How many characters it has.
    hash
        Of its last skinning matrices.
    ms_per_update
        The mean time of an update. In milliseconds.
    """

    figures: int
    hash: str
    ms_per_update: float


@dataclass(frozen=True, eq=False)
class NamedValue(Record):
    """A parameter, or something else that a condition reads.

    name
        What it is called.
    value
        True is 1.
    """

    name: str
    value: float


@dataclass(frozen=True, eq=False)
class PlayingClip(Record):
    """A clip as it plays.

    name
        What it is called.
    time
        The clip's own. In seconds.
    weight
        In its state or its slot.
    """

    name: str
    time: float
    weight: float


@dataclass(frozen=True, eq=False)
class PlayingState(Record):
    """A state that is current or fading out.

    name
        What it is called.
    weight
        In its layer.
    time
        Since it was entered. In seconds.
    progress
        Its laps or strides.
    clips
        Those that have weight.
    """

    name: str
    weight: float
    time: float
    progress: float
    clips: tuple[PlayingClip, ...]


@dataclass(frozen=True, eq=False)
class PlayingLayer(Record):
    """A layer as it plays.

    name
        It may be empty.
    weight
        Over the layers below.
    states
        The current one, then those that are fading out.
    """

    name: str
    weight: float
    states: tuple[PlayingState, ...]


@dataclass(frozen=True, eq=False)
class PlayingSlot(Record):
    """A clip that plays once.

    name
        Its layer or joint, or empty for the whole body.
    clip
        What plays there.
    """

    name: str
    clip: PlayingClip


@dataclass(frozen=True, eq=False)
class TracedTransition(Record):
    """A transition that was taken.

    time
        Of the character's updates before it. In seconds.
    layer
        Its index.
    source
        The state that it left.
    target
        The state that it entered.
    when
        Its condition.
    place
        Where it is written.
    by_code
        Whether code entered the state.
    values
        What the condition read.
    """

    time: float
    layer: int
    source: str
    target: str
    when: str
    place: str
    by_code: bool
    values: tuple[NamedValue, ...]


@dataclass(frozen=True, eq=False)
class MatchCandidate(Record):
    """A frame that motion matching plays, or could jump to.

    clip
        Its clip.
    time
        The clip's own. In seconds.
    mirrored
        Whether it is the mirror image.
    cost
        The sum of the costs below.
    path
        Of its future positions.
    facing
        Of its future facing.
    hips
        Of its hips' velocity.
    position
        Of its joints' positions.
    velocity
        Of its joints' velocities.
    tags
        Of the favoured tags that it lacks.
    oddness
        For being unlike plain travelling or standing.
    """

    clip: str
    time: float
    mirrored: bool
    cost: float
    path: float
    facing: float
    hips: float
    position: float
    velocity: float
    tags: float
    oddness: float


@dataclass(frozen=True, eq=False)
class Explanation(Record):
    """What a character plays, and why.

    parameters
        After smoothing.
    layers
        From the bottom up.
    slots
        From the oldest.
    windows
        Those that are open, by the events that opened them.
    transitions
        The last ones, oldest first.
    dropped_mark
        Why the last mark of motion warping bent no clip, or empty.
    candidates
        In motion matching, the frame that plays and then the best of other places.
    no_motion_for
        The commands that its library has no motion for.
    """

    parameters: tuple[NamedValue, ...]
    layers: tuple[PlayingLayer, ...]
    slots: tuple[PlayingSlot, ...]
    windows: tuple[str, ...]
    transitions: tuple[TracedTransition, ...]
    dropped_mark: str
    candidates: tuple[MatchCandidate, ...]
    no_motion_for: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class PlayReport(Record):
    """How a scripted run ended.

    hash
        Of every bit of the matrices and the root, in every update.
    updates
        From the run's very start.
    states
        The state that each layer is in.
    root
        Where the character is.
    events
        Those of this part of the run, each at the end of its update.
    crowd
        If there was one.
    trace
        What plays at the end, and the last 10,000 transitions of this part of the run.
    notes
        What the user should know.
    """

    hash: str
    updates: int
    states: tuple[str, ...]
    root: Placement
    events: tuple[TimedEvent, ...]
    crowd: CrowdReport | None
    trace: Explanation
    notes: tuple[str, ...]


class ClipSettings(TypedDict, total=False):
    """One clip of an archive. The changes that it does not name are those of all clips.

    name
        What the result calls it.
    source
        The clip that it is made from. Default: the one of that name.
    events
        Events to add, at times in the finished clip.
    start
        Trim: the time at which to start. In seconds. Default: the clip's start.
    to, or end
        Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's
        end.
    mirror
        Swap left and right. Default: false.
    loop
        Make each clip end as it begins, but for its travel. Default: false.
    in_place
        Strip the root motion; the hips keep their sway. Default: false.
    resample, or rate
        Replace the keys by so many a second. In hertz.
    error
        This clip's own bound. In metres.
    additive
        Store it as a difference from a base pose. Default: false.
    base
        The clip that gives an additive clip's base pose. Default: each clip itself.
    base_time
        The time of that pose in its clip. In seconds. Default: 0.
    base_rest
        The base is the rest pose. Default: false.
    """

    name: Required[str]
    source: str | None
    events: Sequence[TimedEvent | Mapping[str, Any]] | None
    start: float | str | None
    to: float | str | None
    end: float | str | None
    mirror: bool | None
    loop: bool | None
    in_place: bool | None
    resample: float | str | None
    rate: float | str | None
    error: float | str | None
    additive: bool | None
    base: str | None
    base_time: float | str | None
    base_rest: bool | None


class CompressJob(TypedDict, total=False):
    """Clips to compress into one archive.

    output
        The .tarsus file to write.
    inputs
        Files and folders: glTF, VRM, BVH, FBX, COLLADA, ozz or .tarsus.
    rig
        The file that gives the rest pose, skins and meshes; it gives clips only if it is an input
        too. Default: the first input with a skinned mesh, else a skin, else a joint.
    trim_start
        Remove the still time before each clip's first key. Default: false.
    keep_going
        Write the output without the inputs that are bad, and name those. Default: false.
    unit
        A source's unit: metres for each, or cm, in, m. In metres. Default: its own; for BVH, a
        guess.
    skeleton
        The skeleton of ozz animations. Default: the one beside them that fits.
    allow_outside_files
        Let a file name buffers and textures outside its own folder. Default: false.
    error
        How far any point or vertex may be off at any time, in model space; fails if that cannot be
        met. In metres. Default: `default_error`, or the finest that floats hold.
    default_error
        The bound without `error`, which is loosened where floats cannot hold it. In metres.
        Default: 0.1 mm.
    shell
        The radius of the ball around each joint that the error holds in, in place of the meshes. In
        metres. Default: 3 cm, and every vertex.
    track_error
        How far a float track may be off. Default: 0.001, or the finest that floats hold.
    clip_errors
        The bounds of single clips, in place of `error`. In metres.
    joint_errors, or joint_error
        The bounds of single joints, in every clip. In metres.
    effort
        How long to search for a smaller file; the bound holds with either. Default: default.
    meshes
        Keep the meshes and skins; the clips are the same without. Default: true.
    additive
        The clips to store as differences from a base pose.
    base
        The clip that gives an additive clip's base pose. Default: each clip itself.
    base_time
        The time of that pose in its clip. In seconds. Default: 0.
    base_rest
        The base is the rest pose. Default: false.
    locomotion
        Find foot contacts and root motion. Default: true.
    feet
        The joints that touch the ground. Default: the ankles and the balls of the feet.
    root
        The joint whose travel is the root motion. Default: the hips, or above.
    root_climbs
        Root motion includes height. Default: false.
    threads
        The most threads to use; the result is the same with any. Default: one for each core, and in
        WebAssembly one.
    rate
        A source's frames a second. In hertz. Default: the rate that its keys lie on.
    start
        Trim: the time at which to start. In seconds. Default: the clip's start.
    to, or end
        Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's
        end.
    mirror
        Swap left and right. Default: false.
    loop
        Make each clip end as it begins, but for its travel. Default: false.
    in_place
        Strip the root motion; the hips keep their sway. Default: false.
    resample
        Replace the keys by so many a second. In hertz.
    clip
        Clips with settings of their own, which come first; several may be cut from one source.
    clips
        The only clips to keep. Default: all.
    other_clips
        Keep the clips that are not chosen by name. Default: true.
    rename
        New names for joints and clips, which the other options use.
    scale
        Multiply every length. Default: 1.
    up
        The axis that is up in the input. Default: y; for BVH, told from its data.
    out_up
        The axis that is up in the output. Default: y.
    flip
        Reverse an axis of the output, which changes its handedness.
    """

    output: Required[str | os.PathLike[str]]
    rig: str | os.PathLike[str] | None
    trim_start: bool | None
    keep_going: bool | None
    unit: float | str | None
    skeleton: str | os.PathLike[str] | None
    allow_outside_files: bool | None
    error: float | str | None
    default_error: float | str | None
    shell: float | str | None
    track_error: float | None
    clip_errors: Mapping[str, float | str] | None
    joint_errors: Mapping[str, float | str] | None
    joint_error: Mapping[str, float | str] | None
    effort: Literal["fast", "default"] | None
    meshes: bool | None
    additive: Sequence[str] | None
    base: str | None
    base_time: float | str | None
    base_rest: bool | None
    locomotion: bool | None
    feet: Sequence[str] | None
    root: str | None
    root_climbs: bool | None
    threads: int | None
    rate: float | str | None
    start: float | str | None
    to: float | str | None
    end: float | str | None
    mirror: bool | None
    loop: bool | None
    in_place: bool | None
    resample: float | str | None
    clip: Sequence[ClipSettings] | None
    clips: Sequence[str] | None
    other_clips: bool | None
    rename: Mapping[str, str] | None
    scale: float | None
    up: Literal["x", "y", "z"] | None
    out_up: Literal["x", "y", "z"] | None
    flip: Literal["x", "y", "z"] | None


class ClipEdit(TypedDict, total=False):
    """One clip of the result. The changes that it does not name are those of all clips.

    name
        What the result calls it.
    source
        The clip that it is made from. Default: the one of that name.
    events
        Events to add, at times in the finished clip.
    start
        Trim: the time at which to start. In seconds. Default: the clip's start.
    to, or end
        Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's
        end.
    mirror
        Swap left and right. Default: false.
    loop
        Make each clip end as it begins, but for its travel. Default: false.
    in_place
        Strip the root motion; the hips keep their sway. Default: false.
    resample, or rate
        Replace the keys by so many a second. In hertz.
    """

    name: Required[str]
    source: str | None
    events: Sequence[TimedEvent | Mapping[str, Any]] | None
    start: float | str | None
    to: float | str | None
    end: float | str | None
    mirror: bool | None
    loop: bool | None
    in_place: bool | None
    resample: float | str | None
    rate: float | str | None


class ConvertJob(TypedDict, total=False):
    """Clips to edit, and to write as glTF or BVH.

    output
        The .glb, .gltf, .vrm, .vrma or .bvh file; with {clip} in it, one for each clip.
    inputs
        Files and folders: glTF, VRM, BVH, FBX, COLLADA, ozz or .tarsus.
    rig
        The file that gives the rest pose, skins and meshes; it gives clips only if it is an input
        too. Default: the first input with a skinned mesh, else a skin, else a joint.
    trim_start
        Remove the still time before each clip's first key. Default: false.
    keep_going
        Write the output without the inputs that are bad, and name those. Default: false.
    unit
        A source's unit: metres for each, or cm, in, m. In metres. Default: its own; for BVH, a
        guess.
    skeleton
        The skeleton of ozz animations. Default: the one beside them that fits.
    allow_outside_files
        Let a file name buffers and textures outside its own folder. Default: false.
    out_unit
        The output's unit. In metres. Default: for glTF, m; for BVH, a BVH rig's own, or else cm.
    order
        The order of a BVH's rotation channels. Default: zxy.
    zero_is_rest
        Turn the axes of a BVH's joints so that zero angles give the rest pose. Default: false.
    meshes
        Keep the meshes, with their materials and textures. Default: true.
    bones
        Give a rig without meshes a rod for each bone. Default: false.
    start
        Trim: the time at which to start. In seconds. Default: the clip's start.
    to, or end
        Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's
        end.
    mirror
        Swap left and right. Default: false.
    loop
        Make each clip end as it begins, but for its travel. Default: false.
    in_place
        Strip the root motion; the hips keep their sway. Default: false.
    resample, or rate
        Replace the keys by so many a second. In hertz.
    clip
        Clips with changes of their own, which come first; several may be cut from one source.
    clips
        The only clips to keep. Default: all.
    other_clips
        Keep the clips that are not chosen by name. Default: true.
    rename
        New names for joints and clips, which the other options use.
    scale
        Multiply every length. Default: 1.
    up
        The axis that is up in the input. Default: y; for BVH, told from its data.
    out_up
        The axis that is up in the output. Default: y.
    flip
        Reverse an axis of the output, which changes its handedness.
    feet
        The joints that touch the ground. Default: the ankles and the balls of the feet.
    root
        The joint whose travel is the root motion. Default: the hips, or above.
    root_climbs
        Root motion includes height. Default: false.
    threads
        The most threads to use; the result is the same with any. Default: one for each core, and in
        WebAssembly one.
    """

    output: Required[str | os.PathLike[str]]
    rig: str | os.PathLike[str] | None
    trim_start: bool | None
    keep_going: bool | None
    unit: float | str | None
    skeleton: str | os.PathLike[str] | None
    allow_outside_files: bool | None
    out_unit: float | str | None
    order: Literal["xyz", "xzy", "yxz", "yzx", "zxy", "zyx"] | None
    zero_is_rest: bool | None
    meshes: bool | None
    bones: bool | None
    start: float | str | None
    to: float | str | None
    end: float | str | None
    mirror: bool | None
    loop: bool | None
    in_place: bool | None
    resample: float | str | None
    rate: float | str | None
    clip: Sequence[ClipEdit] | None
    clips: Sequence[str] | None
    other_clips: bool | None
    rename: Mapping[str, str] | None
    scale: float | None
    up: Literal["x", "y", "z"] | None
    out_up: Literal["x", "y", "z"] | None
    flip: Literal["x", "y", "z"] | None
    feet: Sequence[str] | None
    root: str | None
    root_climbs: bool | None
    threads: int | None


class PackJob(TypedDict, total=False):
    """A model and its clips, to be packed into one small GLB for a web page.

    output
        The .glb or .vrm file to write.
    error
        How far any vertex may be off at any time, with the model's units as metres. In metres.
        Default: 1 mm; for a model under 0.5 m or over 10 m, up to 1/2,000 of its size.
    graph
        A graph to store with the clips, in TOML or JSON. Default: the one that the model has.
    effort
        How long to search for a smaller file; the bound holds with either. Default: default.
    locomotion
        Find foot contacts and root motion, which change no pose. Default: true.
    unused_attributes
        Keep the texture coordinates and tangents that no material of the file uses. Default: true.
    inputs
        Files and folders: glTF, VRM, BVH, FBX, COLLADA, ozz or .tarsus.
    rig
        The file that gives the rest pose, skins and meshes; it gives clips only if it is an input
        too. Default: the first input with a skinned mesh, else a skin, else a joint.
    trim_start
        Remove the still time before each clip's first key. Default: false.
    keep_going
        Write the output without the inputs that are bad, and name those. Default: false.
    unit
        A source's unit: metres for each, or cm, in, m. In metres. Default: its own; for BVH, a
        guess.
    skeleton
        The skeleton of ozz animations. Default: the one beside them that fits.
    allow_outside_files
        Let a file name buffers and textures outside its own folder. Default: false.
    start
        Trim: the time at which to start. In seconds. Default: the clip's start.
    to, or end
        Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's
        end.
    mirror
        Swap left and right. Default: false.
    loop
        Make each clip end as it begins, but for its travel. Default: false.
    in_place
        Strip the root motion; the hips keep their sway. Default: false.
    resample, or rate
        Replace the keys by so many a second. In hertz.
    clip
        Clips with changes of their own, which come first; several may be cut from one source.
    clips
        The only clips to keep. Default: all.
    other_clips
        Keep the clips that are not chosen by name. Default: true.
    rename
        New names for joints and clips, which the other options use.
    scale
        Multiply every length. Default: 1.
    up
        The axis that is up in the input. Default: y; for BVH, told from its data.
    out_up
        The axis that is up in the output. Default: y.
    flip
        Reverse an axis of the output, which changes its handedness.
    feet
        The joints that touch the ground. Default: the ankles and the balls of the feet.
    root
        The joint whose travel is the root motion. Default: the hips, or above.
    root_climbs
        Root motion includes height. Default: false.
    threads
        The most threads to use; the result is the same with any. Default: one for each core, and in
        WebAssembly one.
    """

    output: Required[str | os.PathLike[str]]
    error: float | str | None
    graph: str | os.PathLike[str] | None
    effort: Literal["fast", "default"] | None
    locomotion: bool | None
    unused_attributes: bool | None
    rig: str | os.PathLike[str] | None
    trim_start: bool | None
    keep_going: bool | None
    unit: float | str | None
    skeleton: str | os.PathLike[str] | None
    allow_outside_files: bool | None
    start: float | str | None
    to: float | str | None
    end: float | str | None
    mirror: bool | None
    loop: bool | None
    in_place: bool | None
    resample: float | str | None
    rate: float | str | None
    clip: Sequence[ClipEdit] | None
    clips: Sequence[str] | None
    other_clips: bool | None
    rename: Mapping[str, str] | None
    scale: float | None
    up: Literal["x", "y", "z"] | None
    out_up: Literal["x", "y", "z"] | None
    flip: Literal["x", "y", "z"] | None
    feet: Sequence[str] | None
    root: str | None
    root_climbs: bool | None
    threads: int | None


class RetargetJob(TypedDict, total=False):
    """Clips to move onto another rig.

    input
        The file with the motion.
    to
        The file with the character, or a robot.
    output
        The .tarsus, .glb, .gltf, .vrm or .bvh file to write; for a robot, .csv or .npz too.
        Default: only match the joints.
    rig_unit
        The rig's unit. In metres. Default: its own, or `unit` if both files are of one format.
    unit
        A source's unit: metres for each, or cm, in, m. In metres. Default: its own; for BVH, a
        guess.
    skeleton
        The skeleton of ozz animations. Default: the one beside them that fits.
    allow_outside_files
        Let a file name buffers and textures outside its own folder. Default: false.
    map
        Which joint follows which: the pairs, or a TOML file of them. Default: matched by name or
        shape.
    clips, or clip
        The clips to take. Default: all.
    source_up
        The axis that is up in the source. Default: told from how it stands.
    plant_feet, or planting
        Hold the feet where the source's rest on the floor. Default: true.
    fit_arms
        Keep hands on the floor and on each other, and arms out of the body. Default: as
        `plant_feet`.
    rate
        A source's frames a second. In hertz. Default: the rate that its keys lie on.
    threads
        The most threads to use; the result is the same with any. Default: one for each core, and in
        WebAssembly one.
    out_unit
        The output's unit. In metres. Default: for glTF, m; for BVH, a BVH rig's own, or else cm.
    order
        The order of a BVH's rotation channels. Default: zxy.
    zero_is_rest
        Turn the axes of a BVH's joints so that zero angles give the rest pose. Default: false.
    meshes
        Keep the meshes, with their materials and textures. Default: true.
    bones
        Give a rig without meshes a rod for each bone. Default: false.
    error
        How far any point or vertex may be off at any time, in model space; fails if that cannot be
        met. In metres. Default: `default_error`, or the finest that floats hold.
    default_error
        The bound without `error`, which is loosened where floats cannot hold it. In metres.
        Default: 0.1 mm.
    shell
        The radius of the ball around each joint that the error holds in, in place of the meshes. In
        metres. Default: 3 cm, and every vertex.
    track_error
        How far a float track may be off. Default: 0.001, or the finest that floats hold.
    clip_errors
        The bounds of single clips, in place of `error`. In metres.
    joint_errors, or joint_error
        The bounds of single joints, in every clip. In metres.
    effort
        How long to search for a smaller file; the bound holds with either. Default: default.
    additive
        The clips to store as differences from a base pose.
    base
        The clip that gives an additive clip's base pose. Default: each clip itself.
    base_time
        The time of that pose in its clip. In seconds. Default: 0.
    base_rest
        The base is the rest pose. Default: false.
    locomotion
        Find foot contacts and root motion. Default: true.
    feet
        The joints that touch the ground, or the links that a robot's legs end in. Default: the
        ankles and the balls of the feet.
    root
        The joint whose travel is the root motion. Default: the hips, or above.
    root_climbs
        Root motion includes height. Default: false.
    slow
        Robots: take more time where the motion is too fast for a joint. Default: false.
    csv
        Robots: a CSV with headings and times, or the one that trainers read. Default: angles.
    foot_offset
        URDF, MJCF: where each foot is in its link's frame. In metres.
    forward
        The way that the robot faces. Default: toward the legs named front, or x.
    up
        URDF, MJCF: the axis that points up in the robot; the source's is `source_up`. Default: z.
    length_unit
        URDF, MJCF: what the file's lengths are in. Default: m.
    joint_speed
        The top speed of every joint that turns. In radians a second. Default: the file's.
    knees
        Which way the knees point. Default: as the file and the limits suggest.
    stance_height
        How high the body stands. In metres. Default: to leave room for a stride.
    may_touch
        Pairs of links that are not checked for collision.
    """

    to: Required[str | os.PathLike[str]]
    output: str | os.PathLike[str] | None
    rig_unit: float | str | None
    unit: float | str | None
    skeleton: str | os.PathLike[str] | None
    allow_outside_files: bool | None
    map: Sequence[JointPair | Mapping[str, Any]] | str | os.PathLike[str] | None
    clips: Sequence[str] | None
    clip: Sequence[str] | None
    source_up: Literal["x", "y", "z"] | None
    plant_feet: bool | None
    planting: bool | None
    fit_arms: bool | None
    rate: float | str | None
    threads: int | None
    out_unit: float | str | None
    order: Literal["xyz", "xzy", "yxz", "yzx", "zxy", "zyx"] | None
    zero_is_rest: bool | None
    meshes: bool | None
    bones: bool | None
    error: float | str | None
    default_error: float | str | None
    shell: float | str | None
    track_error: float | None
    clip_errors: Mapping[str, float | str] | None
    joint_errors: Mapping[str, float | str] | None
    joint_error: Mapping[str, float | str] | None
    effort: Literal["fast", "default"] | None
    additive: Sequence[str] | None
    base: str | None
    base_time: float | str | None
    base_rest: bool | None
    locomotion: bool | None
    feet: Sequence[str] | None
    root: str | None
    root_climbs: bool | None
    slow: bool | None
    csv: Literal["angles", "trainer"] | None
    foot_offset: ArrayLike | None
    forward: Literal["x", "y", "z", "-x", "-y", "-z"] | None
    up: Literal["x", "y", "z", "-x", "-y", "-z"] | None
    length_unit: Literal["m", "cm", "mm", "in"] | None
    joint_speed: float | str | None
    knees: Literal["backward", "forward", "inward", "outward", "up", "down"] | None
    stance_height: float | str | None
    may_touch: Sequence[str] | None


class WalkJob(TypedDict, total=False):
    """A walk to record.

    robot
        hexapod, quadruped, octopod, or a TOML, URDF, xacro or MJCF file.
    seconds
        How long to walk for. In seconds. Default: as long as the move, if there is one.
    output
        A .tarsus clip, a .csv of angles, or .glb, .gltf or .bvh. Default: only report.
    gait
        tripod, ripple, wave, tetrapod, trot, creep, one of the robot's own, or a TOML file.
        Default: the usual one for so many legs.
    speed
        Forward, such as 0.1 or 10cm/s. In metres a second. Default: 5cm/s, unless another motion is
        given.
    sideways
        To the left. In metres a second. Default: 0.
    turn
        The yaw rate, to the left, such as 0.3 or 20deg/s. In radians a second. Default: 0.
    height
        Of the body. In metres. Default: the stance's.
    roll
        Right side down. In radians. Default: 0.
    pitch
        Nose down. In radians. Default: 0.
    yaw
        Of the body, to the left of the way that it walks. In radians. Default: 0.
    shift
        Of the body over the feet: forward, left and up. In metres.
    sit
        Stop, and lower the body. Default: false.
    step_height
        How high a foot lifts. In metres. Default: up to an eighth of a leg.
    start_seated, or seated
        Begin by standing up. Default: false.
    commands
        JSON lines that change the command: time, speed, sideways, turn, height, roll, pitch, yaw,
        shift, gait, sit.
    move
        A TOML file of keyframes of the body and the feet, to add.
    rate
        Frames a second. In hertz. Default: 50.
    error
        The bound of the compressed clip. In metres. Default: 0.02 mm, or the finest that floats
        hold.
    feet
        URDF, MJCF: the links that legs end in. Default: found by name and shape.
    foot_offset
        URDF, MJCF: where each foot is in its link's frame. In metres.
    forward
        The way that the robot faces. Default: toward the legs named front, or x.
    up
        URDF, MJCF: the axis that points up. Default: z.
    length_unit
        URDF, MJCF: what the file's lengths are in. Default: m.
    joint_speed
        The top speed of every joint that turns. In radians a second. Default: the file's.
    knees
        Which way the knees point. Default: as the file and the limits suggest.
    stance_height
        How high the body stands. In metres. Default: to leave room for a stride.
    stance_spread
        How far out from its hip each foot stands. In metres. Default: to leave room for a stride.
    may_touch
        Pairs of links that are not checked for collision.
    """

    seconds: float | str | None
    output: str | os.PathLike[str] | None
    gait: str | None
    speed: float | str | None
    sideways: float | str | None
    turn: float | str | None
    height: float | str | None
    roll: float | str | None
    pitch: float | str | None
    yaw: float | str | None
    shift: ArrayLike | None
    sit: bool | None
    step_height: float | str | None
    start_seated: bool | None
    seated: bool | None
    commands: str | os.PathLike[str] | None
    move: str | os.PathLike[str] | None
    rate: float | str | None
    error: float | str | None
    feet: Sequence[str] | None
    foot_offset: ArrayLike | None
    forward: Literal["x", "y", "z", "-x", "-y", "-z"] | None
    up: Literal["x", "y", "z", "-x", "-y", "-z"] | None
    length_unit: Literal["m", "cm", "mm", "in"] | None
    joint_speed: float | str | None
    knees: Literal["backward", "forward", "inward", "outward", "up", "down"] | None
    stance_height: float | str | None
    stance_spread: float | str | None
    may_touch: Sequence[str] | None


class PlayJob(TypedDict, total=False):
    """A character's graph, to be run under scripted inputs.

    archive
        A .tarsus file, or a packed GLB.
    graph
        The graph, in TOML. Default: the one that was packed with the clips.
    clips
        More archives, which lend it their clips. Default: none.
    inputs
        Parameters and commands over time, and the ground, in TOML. Default: none, and level.
    seconds
        When the run ends, from its very start. In seconds.
    output
        The run as one clip, with a key for each update: a .glb, .gltf or .bvh file.
    save
        Where to leave the run at its end.
    restore
        A saved run to go on from.
    crowd
        Also play and time a crowd of so many characters. Default: none.
    threads
        The most threads to use; the result is the same with any. Default: one for each core, and in
        WebAssembly one.
    """

    graph: str | os.PathLike[str] | None
    clips: Sequence[str | os.PathLike[str]] | str | os.PathLike[str] | None
    inputs: str | os.PathLike[str] | None
    seconds: Required[float | str]
    output: str | os.PathLike[str] | None
    save: str | os.PathLike[str] | None
    restore: str | os.PathLike[str] | None
    crowd: int | None
    threads: int | None


class ReadOptions(TypedDict, total=False):
    """How to read a source file.

    unit
        A source's unit: metres for each, or cm, in, m. In metres. Default: its own; for BVH, a
        guess.
    skeleton
        The skeleton of ozz animations. Default: the one beside them that fits.
    allow_outside_files
        Let a file name buffers and textures outside its own folder. Default: false.
    """

    unit: float | str | None
    skeleton: str | os.PathLike[str] | None
    allow_outside_files: bool | None


class EditOptions(TypedDict, total=False):
    """Changes to a scene.

    start
        Trim: the time at which to start. In seconds. Default: the clip's start.
    to, or end
        Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's
        end.
    mirror
        Swap left and right. Default: false.
    loop
        Make each clip end as it begins, but for its travel. Default: false.
    in_place
        Strip the root motion; the hips keep their sway. Default: false.
    resample, or rate
        Replace the keys by so many a second. In hertz.
    clip
        Clips with changes of their own, which come first; several may be cut from one source.
    clips
        The only clips to keep. Default: all.
    other_clips
        Keep the clips that are not chosen by name. Default: true.
    rename
        New names for joints and clips, which the other options use.
    scale
        Multiply every length. Default: 1.
    up
        The axis that is up in the input. Default: y; for BVH, told from its data.
    out_up
        The axis that is up in the output. Default: y.
    flip
        Reverse an axis of the output, which changes its handedness.
    feet
        The joints that touch the ground. Default: the ankles and the balls of the feet.
    root
        The joint whose travel is the root motion. Default: the hips, or above.
    root_climbs
        Root motion includes height. Default: false.
    """

    start: float | str | None
    to: float | str | None
    end: float | str | None
    mirror: bool | None
    loop: bool | None
    in_place: bool | None
    resample: float | str | None
    rate: float | str | None
    clip: Sequence[ClipEdit] | None
    clips: Sequence[str] | None
    other_clips: bool | None
    rename: Mapping[str, str] | None
    scale: float | None
    up: Literal["x", "y", "z"] | None
    out_up: Literal["x", "y", "z"] | None
    flip: Literal["x", "y", "z"] | None
    feet: Sequence[str] | None
    root: str | None
    root_climbs: bool | None


class LocomotionOptions(TypedDict, total=False):
    """How to find foot contacts and root motion.

    feet
        The joints that touch the ground. Default: the ankles and the balls of the feet.
    root
        The joint whose travel is the root motion. Default: the hips, or above.
    root_climbs
        Root motion includes height. Default: false.
    """

    feet: Sequence[str] | None
    root: str | None
    root_climbs: bool | None


class CompressOptions(TypedDict, total=False):
    """How to make a scene into an archive.

    error
        How far any point or vertex may be off at any time, in model space; fails if that cannot be
        met. In metres. Default: `default_error`, or the finest that floats hold.
    default_error
        The bound without `error`, which is loosened where floats cannot hold it. In metres.
        Default: 0.1 mm.
    shell
        The radius of the ball around each joint that the error holds in, in place of the meshes. In
        metres. Default: 3 cm, and every vertex.
    track_error
        How far a float track may be off. Default: 0.001, or the finest that floats hold.
    clip_errors
        The bounds of single clips, in place of `error`. In metres.
    joint_errors, or joint_error
        The bounds of single joints, in every clip. In metres.
    effort
        How long to search for a smaller file; the bound holds with either. Default: default.
    meshes
        Keep the meshes and skins; the clips are the same without. Default: true.
    additive
        The clips to store as differences from a base pose.
    base
        The clip that gives an additive clip's base pose. Default: each clip itself.
    base_time
        The time of that pose in its clip. In seconds. Default: 0.
    base_rest
        The base is the rest pose. Default: false.
    locomotion
        Find foot contacts and root motion. Default: true.
    feet
        The joints that touch the ground. Default: the ankles and the balls of the feet.
    root
        The joint whose travel is the root motion. Default: the hips, or above.
    root_climbs
        Root motion includes height. Default: false.
    threads
        The most threads to use; the result is the same with any. Default: one for each core, and in
        WebAssembly one.
    rate
        A source's frames a second. In hertz. Default: the rate that its keys lie on.
    start
        Trim: the time at which to start. In seconds. Default: the clip's start.
    to, or end
        Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's
        end.
    mirror
        Swap left and right. Default: false.
    loop
        Make each clip end as it begins, but for its travel. Default: false.
    in_place
        Strip the root motion; the hips keep their sway. Default: false.
    resample
        Replace the keys by so many a second. In hertz.
    clip
        Clips with settings of their own, which come first; several may be cut from one source.
    clips
        The only clips to keep. Default: all.
    other_clips
        Keep the clips that are not chosen by name. Default: true.
    rename
        New names for joints and clips, which the other options use.
    scale
        Multiply every length. Default: 1.
    up
        The axis that is up in the input. Default: y; for BVH, told from its data.
    out_up
        The axis that is up in the output. Default: y.
    flip
        Reverse an axis of the output, which changes its handedness.
    """

    error: float | str | None
    default_error: float | str | None
    shell: float | str | None
    track_error: float | None
    clip_errors: Mapping[str, float | str] | None
    joint_errors: Mapping[str, float | str] | None
    joint_error: Mapping[str, float | str] | None
    effort: Literal["fast", "default"] | None
    meshes: bool | None
    additive: Sequence[str] | None
    base: str | None
    base_time: float | str | None
    base_rest: bool | None
    locomotion: bool | None
    feet: Sequence[str] | None
    root: str | None
    root_climbs: bool | None
    threads: int | None
    rate: float | str | None
    start: float | str | None
    to: float | str | None
    end: float | str | None
    mirror: bool | None
    loop: bool | None
    in_place: bool | None
    resample: float | str | None
    clip: Sequence[ClipSettings] | None
    clips: Sequence[str] | None
    other_clips: bool | None
    rename: Mapping[str, str] | None
    scale: float | None
    up: Literal["x", "y", "z"] | None
    out_up: Literal["x", "y", "z"] | None
    flip: Literal["x", "y", "z"] | None


class RetargetOptions(TypedDict, total=False):
    """How to move clips onto another rig.

    map
        Which joint follows which: the pairs, or a TOML file of them. Default: matched by name or
        shape.
    clips, or clip
        The clips to take. Default: all.
    source_up
        The axis that is up in the source. Default: told from how it stands.
    plant_feet, or planting
        Hold the feet where the source's rest on the floor. Default: true.
    fit_arms
        Keep hands on the floor and on each other, and arms out of the body. Default: as
        `plant_feet`.
    rate
        A source's frames a second. In hertz. Default: the rate that its keys lie on.
    threads
        The most threads to use; the result is the same with any. Default: one for each core, and in
        WebAssembly one.
    """

    map: Sequence[JointPair | Mapping[str, Any]] | str | os.PathLike[str] | None
    clips: Sequence[str] | None
    clip: Sequence[str] | None
    source_up: Literal["x", "y", "z"] | None
    plant_feet: bool | None
    planting: bool | None
    fit_arms: bool | None
    rate: float | str | None
    threads: int | None


class SaveOptions(TypedDict, total=False):
    """How to write glTF or BVH.

    out_unit
        The output's unit. In metres. Default: for glTF, m; for BVH, a BVH rig's own, or else cm.
    order
        The order of a BVH's rotation channels. Default: zxy.
    zero_is_rest
        Turn the axes of a BVH's joints so that zero angles give the rest pose. Default: false.
    meshes
        Keep the meshes, with their materials and textures. Default: true.
    bones
        Give a rig without meshes a rod for each bone. Default: false.
    """

    out_unit: float | str | None
    order: Literal["xyz", "xzy", "yxz", "yzx", "zxy", "zyx"] | None
    zero_is_rest: bool | None
    meshes: bool | None
    bones: bool | None


class RobotOptions(TypedDict, total=False):
    """How to read a robot.

    feet
        URDF, MJCF: the links that legs end in. Default: found by name and shape.
    foot_offset
        URDF, MJCF: where each foot is in its link's frame. In metres.
    forward
        The way that the robot faces. Default: toward the legs named front, or x.
    up
        URDF, MJCF: the axis that points up. Default: z.
    length_unit
        URDF, MJCF: what the file's lengths are in. Default: m.
    joint_speed
        The top speed of every joint that turns. In radians a second. Default: the file's.
    knees
        Which way the knees point. Default: as the file and the limits suggest.
    stance_height
        How high the body stands. In metres. Default: to leave room for a stride.
    stance_spread
        How far out from its hip each foot stands. In metres. Default: to leave room for a stride.
    may_touch
        Pairs of links that are not checked for collision.
    """

    feet: Sequence[str] | None
    foot_offset: ArrayLike | None
    forward: Literal["x", "y", "z", "-x", "-y", "-z"] | None
    up: Literal["x", "y", "z", "-x", "-y", "-z"] | None
    length_unit: Literal["m", "cm", "mm", "in"] | None
    joint_speed: float | str | None
    knees: Literal["backward", "forward", "inward", "outward", "up", "down"] | None
    stance_height: float | str | None
    stance_spread: float | str | None
    may_touch: Sequence[str] | None


class WalkerSettings(TypedDict, total=False):
    """How a walker steps.

    step_height
        How high a foot lifts. In metres. Default: up to an eighth of a leg.
    start_seated, or seated
        Begin by standing up. Default: false.
    """

    step_height: float | str | None
    start_seated: bool | None
    seated: bool | None
