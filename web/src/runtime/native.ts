// Written from the C++ tables of fields. To change it, change those and build the target
// `declarations`.

import type { Address, Handle, Reply, Sent } from "../message.js";

/** A joint of a skeleton. */
export interface Joint {
  /** What it is called. */
  readonly name: string;
  /** The index of its parent, which may come after it; -1 for a root. */
  readonly parent: number;
}

/** A named instant of a clip. */
export interface ClipEvent {
  /** When it is. In seconds. */
  readonly time: number;
  /** What it is called. */
  readonly name: string;
}

/** A while in which a joint rests on the ground. */
export interface Contact {
  /** Its index. */
  readonly joint: number;
  /** When it lands. In seconds. */
  readonly begin: number;
  /** When it lifts. In seconds. */
  readonly end: number;
}

/** A compressed clip. */
export interface Clip {
  /** Its place in its archive. */
  readonly index: number;
  /** What it is called. */
  readonly name: string;
  /** How long it lasts. In seconds. */
  readonly duration: number;
  /** How many its source has. */
  readonly frames: number;
  /** Its size. */
  readonly bytes: number;
  /** Whether its poses are differences, for Pose.add. */
  readonly additive: boolean;
  /** Its float tracks, such as morph weights. */
  readonly tracks: readonly string[];
  /** In order. */
  readonly events: readonly ClipEvent[];
  /** Those of its feet. */
  readonly contacts: readonly Contact[];
}

/** What an archive holds. */
export interface ArchiveInfo {
  /** In the order of their source. */
  readonly joints: readonly Joint[];
  /** Likewise. */
  readonly clips: readonly Clip[];
  /** Its description as JSON, or empty. */
  readonly graph: string;
}

/** The place of a stage of the user's. */
export interface StagePlan {
  /** One that no other stage has. */
  name: string;
  /** Of its part of the character's state. Default: 0. */
  stateBytes?: number | undefined;
  /** The stage that it runs before; empty for after all. Default: springs. */
  before?: string | undefined;
}

/** A level of detail: how characters are posed from some distance on. */
export interface CrowdLevel {
  /** From the viewer. In metres. */
  distance: number;
  /** Updates from one new pose to the next. Default: 1. */
  interval?: number | undefined;
  /** Joints that stay at rest with all below them. */
  resting?: readonly string[] | undefined;
  /** Stages that do not run, such as feet or springs. */
  skips?: readonly string[] | undefined;
}

/** One matrix of a palette. */
export interface PaletteEntry {
  /** -1 for model space. */
  joint: number;
  /** Column-major. */
  inverseBind: ArrayLike<number>;
  /** Of the box around the vertices that it moves. */
  middle?: readonly [number, number, number] | undefined;
  /** Half the size of that box. */
  half?: readonly [number, number, number] | undefined;
}

/** How a crowd is posed. */
export interface CrowdPlan {
  /** In order of distance. */
  levels?: readonly CrowdLevel[] | undefined;
  /** The palette. */
  skin?: readonly PaletteEntry[] | undefined;
  /** Whether they run the graph's stages. Default: false. */
  stages?: boolean | undefined;
  /** After the last palette. Default: 0. */
  spareMatrices?: number | undefined;
}

/** A layer of a graph. */
export interface LayerInfo {
  /** Their names. */
  readonly states: readonly string[];
}

/** The names in a graph. */
export interface GraphInfo {
  /** In the order of their ids. */
  readonly parameters: readonly string[];
  /** In order. */
  readonly layers: readonly LayerInfo[];
  /** The float tracks of its archives' clips. */
  readonly tracks: readonly string[];
  /** On what is never reached. */
  readonly warnings: readonly string[];
  /** Of a state without stages. */
  readonly figureBytes: number;
  /** Of one with them. */
  readonly characterBytes: number;
}

/** A text by itself. */
export interface Words {
  /** What it says. */
  text: string;
}

/** How code enters a state. */
export interface EnterRequest {
  /** Its name. */
  state: string;
  /** How long the transition lasts. In seconds. Default: 0.2. */
  seconds?: number | undefined;
  /** Inertialization instead of a cross-fade. Default: false. */
  inertial?: boolean | undefined;
  /** Whether it starts at the same point of the stride. Default: false. */
  sync?: boolean | undefined;
  /** How far into the state it starts. In seconds. Default: 0. */
  offset?: number | undefined;
  /** That of the cross-fade. Default: smooth. */
  curve?: "smooth" | "linear" | "ease-in" | "ease-out" | undefined;
  /** Its index. Default: the lowest that has the state. */
  layer?: number | undefined;
}

/** A parameter, or something else that a condition reads. */
export interface NamedValue {
  /** What it is called. */
  readonly name: string;
  /** True is 1. */
  readonly value: number;
}

/** A clip as it plays. */
export interface PlayingClip {
  /** What it is called. */
  readonly name: string;
  /** The clip's own. In seconds. */
  readonly time: number;
  /** In its state or its slot. */
  readonly weight: number;
}

/** A state that is current or fading out. */
export interface PlayingState {
  /** What it is called. */
  readonly name: string;
  /** In its layer. */
  readonly weight: number;
  /** Since it was entered. In seconds. */
  readonly time: number;
  /** Its laps or strides. */
  readonly progress: number;
  /** Those that have weight. */
  readonly clips: readonly PlayingClip[];
}

/** A layer as it plays. */
export interface PlayingLayer {
  /** It may be empty. */
  readonly name: string;
  /** Over the layers below. */
  readonly weight: number;
  /** The current one, then those that are fading out. */
  readonly states: readonly PlayingState[];
}

/** A clip that plays once. */
export interface PlayingSlot {
  /** Its layer or joint, or empty for the whole body. */
  readonly name: string;
  /** What plays there. */
  readonly clip: PlayingClip;
}

/** A transition that was taken. */
export interface TracedTransition {
  /** Of the character's updates before it. In seconds. */
  readonly time: number;
  /** Its index. */
  readonly layer: number;
  /** The state that it left. */
  readonly source: string;
  /** The state that it entered. */
  readonly target: string;
  /** Its condition. */
  readonly when: string;
  /** Where it is written. */
  readonly place: string;
  /** Whether code entered the state. */
  readonly byCode: boolean;
  /** What the condition read. */
  readonly values: readonly NamedValue[];
}

/** A frame that motion matching plays, or could jump to. */
export interface MatchCandidate {
  /** Its clip. */
  readonly clip: string;
  /** The clip's own. In seconds. */
  readonly time: number;
  /** Whether it is the mirror image. */
  readonly mirrored: boolean;
  /** The sum of the costs below. */
  readonly cost: number;
  /** Of its future positions. */
  readonly path: number;
  /** Of its future facing. */
  readonly facing: number;
  /** Of its hips' velocity. */
  readonly hips: number;
  /** Of its joints' positions. */
  readonly position: number;
  /** Of its joints' velocities. */
  readonly velocity: number;
  /** Of the favoured tags that it lacks. */
  readonly tags: number;
  /** For being unlike plain travelling or standing. */
  readonly oddness: number;
}

/** What a character plays, and why. */
export interface Explanation {
  /** After smoothing. */
  readonly parameters: readonly NamedValue[];
  /** From the bottom up. */
  readonly layers: readonly PlayingLayer[];
  /** From the oldest. */
  readonly slots: readonly PlayingSlot[];
  /** Those that are open, by the events that opened them. */
  readonly windows: readonly string[];
  /** The last ones, oldest first. */
  readonly transitions: readonly TracedTransition[];
  /** Why the last mark of motion warping bent no clip, or empty. */
  readonly droppedMark: string;
  /** In motion matching, the frame that plays and then the best of other places. */
  readonly candidates: readonly MatchCandidate[];
  /** The commands that its library has no motion for. */
  readonly noMotionFor: readonly string[];
}

/** How a clip plays once, over whatever runs. */
export interface PlayRequest {
  /** Its name. */
  clip: string;
  /** The name of a layer or a joint. Default: the whole body, with the clip's root motion. */
  slot?: string | undefined;
  /** How long it takes to come in. In seconds. Default: 0.1. */
  fadeIn?: number | undefined;
  /** The same to go, as the clip ends. In seconds. Default: 0.2. */
  fadeOut?: number | undefined;
  /** What multiplies the clip's own. Default: 1. */
  speed?: number | undefined;
  /** The clip's time to start at. In seconds. Default: 0. */
  from?: number | undefined;
}

/** A character's state. */
export interface SavedBytes {
  /** As C++ has them. */
  readonly bytes: Uint8Array<ArrayBuffer>;
}

export interface Imports {
  event_fired(character: number, name: Address<"char">, size: number): void;
  ground_at(x: number, y: number, z: number, hit: Address<"Ground">): number;
  stage_run(stage: number, seconds: number, isTeleported: boolean, state: Address<"std::byte">): void;
}

export interface Exports {
  archive_info(archive: Handle<"Archive">): Reply<ArchiveInfo>;
  archive_open(bytes: Sent<Uint8Array>): Handle<"Archive">;
  archives_add(archives: Handle<"Archives">, archive: Handle<"Archive">): void;
  archives_create(): Handle<"Archives">;
  character_add_stage(held: Handle<"CharacterRoom">, plan: Sent<StagePlan>, number: number, lent: Handle<"PoseRoom">): 0 | 1;
  character_close_windows(held: Handle<"CharacterRoom">): void;
  character_create(graph: Handle<"Graph">): Handle<"CharacterRoom">;
  character_matrices(held: Handle<"CharacterRoom">): Address<"Mat4">;
  character_pose(held: Handle<"CharacterRoom">, pose: Handle<"PoseRoom">): void;
  character_reload(held: Handle<"CharacterRoom">, graph: Handle<"Graph">): 0 | 1;
  character_stages(held: Handle<"CharacterRoom">): Address<"Stages">;
  character_state(held: Handle<"CharacterRoom">): Address<"CharacterState">;
  character_tracks(held: Handle<"CharacterRoom">): Address<"float">;
  character_update(held: Handle<"CharacterRoom">, seconds: number, hasGround: boolean, hasListener: boolean): void;
  crowd_bounds(crowd: Handle<"CrowdRoom">, character: number): Address<"Vec3">;
  crowd_create(graph: Handle<"Graph">, capacity: number, plan: Sent<CrowdPlan>): Handle<"CrowdRoom">;
  crowd_cull(crowd: Handle<"CrowdRoom">, count: number, hasFrustum: boolean, margin: number): number;
  crowd_instances(crowd: Handle<"CrowdRoom">): Address<"Instance">;
  crowd_palette_size(crowd: Handle<"CrowdRoom">): number;
  crowd_palettes(crowd: Handle<"CrowdRoom">): Address<"Mat3x4">;
  crowd_set_plane(crowd: Handle<"CrowdRoom">, plane: number, x: number, y: number, z: number, offset: number): void;
  crowd_stages(crowd: Handle<"CrowdRoom">): Address<"Stages">;
  crowd_start(crowd: Handle<"CrowdRoom">, character: number): void;
  crowd_state(crowd: Handle<"CrowdRoom">, character: number): Address<"CharacterState">;
  crowd_swap(crowd: Handle<"CrowdRoom">, one: number, other: number): void;
  crowd_track_values(crowd: Handle<"CrowdRoom">): Address<"float">;
  crowd_tracks(crowd: Handle<"CrowdRoom">, character: number): void;
  crowd_update(crowd: Handle<"CrowdRoom">, count: number, seconds: number, x: number, y: number, z: number, hasGround: boolean, hasListener: boolean): void;
  graph_create(archives: Handle<"Archives">, description: Sent<object | string>): Handle<"Graph">;
  graph_info(held: Handle<"Graph">): Reply<GraphInfo>;
  ground_set(hit: Address<"Ground">, vector: number, x: number, y: number, z: number): void;
  pose_add(pose: Handle<"PoseRoom">, additive: Handle<"PoseRoom">, weight: number): void;
  pose_blend(pose: Handle<"PoseRoom">, other: Handle<"PoseRoom">, weight: number): void;
  pose_create(archive: Handle<"Archive">): Handle<"PoseRoom">;
  pose_fill(pose: Handle<"PoseRoom">, isModelSpace: boolean): 0 | 1;
  pose_locals(pose: Handle<"PoseRoom">): void;
  pose_matrices(pose: Handle<"PoseRoom">): void;
  pose_reset(pose: Handle<"PoseRoom">): void;
  pose_room(pose: Handle<"PoseRoom">): Address<"Mat4">;
  pose_sample(pose: Handle<"PoseRoom">, clip: number, time: number, inPlace: boolean): void;
  pose_tracks(pose: Handle<"PoseRoom">, clip: number, time: number): void;
  state_current(stages: Address<"Stages">, state: Address<"CharacterState">, layer: number): number;
  state_describe(stages: Address<"Stages">, state: Address<"CharacterState">): Reply<Words>;
  state_enter(stages: Address<"Stages">, state: Address<"CharacterState">, request: Sent<EnterRequest>): 0 | 1;
  state_explain(stages: Address<"Stages">, state: Address<"CharacterState">): Reply<Explanation>;
  state_fade_from(stages: Address<"Stages">, state: Address<"CharacterState">, pose: Handle<"PoseRoom">, seconds: number): void;
  state_get(stages: Address<"Stages">, state: Address<"CharacterState">, parameter: number): number;
  state_inertialize(stages: Address<"Stages">, state: Address<"CharacterState">, seconds: number): void;
  state_is_airborne(stages: Address<"Stages">, state: Address<"CharacterState">): 0 | 1;
  state_look(stages: Address<"Stages">, state: Address<"CharacterState">, x: number, y: number, z: number): void;
  state_move(stages: Address<"Stages">, state: Address<"CharacterState">, x: number, y: number, z: number, heading: number, teleports: boolean): 0 | 1;
  state_pin(stages: Address<"Stages">, state: Address<"CharacterState">, joint: number, x: number, y: number, z: number, hasRotation: boolean, qx: number, qy: number, qz: number, qw: number, seconds: number): 0 | 1;
  state_place(state: Address<"CharacterState">, x: number, y: number, z: number, heading: number): void;
  state_play(stages: Address<"Stages">, state: Address<"CharacterState">, request: Sent<PlayRequest>): 0 | 1;
  state_playing(stages: Address<"Stages">, state: Address<"CharacterState">, slot: Sent<Words>): Reply<Words>;
  state_restore(stages: Address<"Stages">, state: Address<"CharacterState">, saved: Sent<Uint8Array>, keepsWindows: boolean): 0 | 1;
  state_root(state: Address<"CharacterState">, index: number): number;
  state_root_motion(stages: Address<"Stages">, state: Address<"CharacterState">, index: number): number;
  state_save(state: Address<"CharacterState">): Reply<SavedBytes>;
  state_set(stages: Address<"Stages">, state: Address<"CharacterState">, parameter: number, value: number): void;
  state_skip(stages: Address<"Stages">, state: Address<"CharacterState">, seconds: number): void;
  state_stop(stages: Address<"Stages">, state: Address<"CharacterState">, slot: Sent<Words>, seconds: number): 0 | 1;
  state_unpin(stages: Address<"Stages">, state: Address<"CharacterState">, joint: number, seconds: number): 0 | 1;
  state_warp(state: Address<"CharacterState">, hasMark: boolean, x: number, y: number, z: number, heading: number, hasTime: boolean, time: number): 0 | 1;
  state_wind(stages: Address<"Stages">, state: Address<"CharacterState">, x: number, y: number, z: number): void;
}
