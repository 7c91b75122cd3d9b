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
}

/** A level of detail: how characters are posed from some distance on. */
export interface CrowdLevel {
  /** From the viewer. In metres. */
  distance: number;
  /** Updates from one new pose to the next. Default: 1. */
  interval?: number | undefined;
  /** Joints that stay at rest with all below them. */
  resting?: readonly string[] | undefined;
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
  /** Of one state in a crowd. */
  readonly figureBytes: number;
  /** Of a character's state. */
  readonly characterBytes: number;
}

export interface Imports {
  event_fired(character: number, name: Address<"char">, size: number): void;
  ground_at(x: number, y: number, z: number, normal: Address<"Vec3d">): number;
}

export interface Exports {
  archive_info(archive: Handle<"Archive">): Reply<ArchiveInfo>;
  archive_open(bytes: Sent<Uint8Array>): Handle<"Archive">;
  character_create(graph: Handle<"Graph">): Handle<"Character">;
  character_graph_state(character: Handle<"Character">): Address<"GraphState">;
  character_look(character: Handle<"Character">, x: number, y: number, z: number): void;
  character_matrices(character: Handle<"Character">): Address<"Mat4">;
  character_restore(character: Handle<"Character">, saved: Sent<Uint8Array>): 0 | 1;
  character_state(character: Handle<"Character">): Address<"CharacterState">;
  character_update(character: Handle<"Character">, seconds: number, hasGround: boolean, hasListener: boolean): void;
  crowd_bounds(crowd: Handle<"CrowdRoom">, character: number): Address<"Vec3">;
  crowd_create(graph: Handle<"Graph">, capacity: number, plan: Sent<CrowdPlan>): Handle<"CrowdRoom">;
  crowd_palette_size(crowd: Handle<"CrowdRoom">): number;
  crowd_palettes(crowd: Handle<"CrowdRoom">): Address<"Mat3x4">;
  crowd_start(crowd: Handle<"CrowdRoom">, character: number): void;
  crowd_state(crowd: Handle<"CrowdRoom">, character: number): Address<"GraphState">;
  crowd_update(crowd: Handle<"CrowdRoom">, count: number, seconds: number, x: number, y: number, z: number, hasListener: boolean): void;
  graph_create(archive: Handle<"Archive">, description: Sent<object | string>): Handle<"Graph">;
  graph_info(graph: Handle<"Graph">): Reply<GraphInfo>;
  pose_add(pose: Handle<"PoseRoom">, additive: Handle<"PoseRoom">, weight: number): void;
  pose_blend(pose: Handle<"PoseRoom">, other: Handle<"PoseRoom">, weight: number): void;
  pose_create(archive: Handle<"Archive">): Handle<"PoseRoom">;
  pose_locals(pose: Handle<"PoseRoom">): void;
  pose_matrices(pose: Handle<"PoseRoom">): void;
  pose_reset(pose: Handle<"PoseRoom">): void;
  pose_room(pose: Handle<"PoseRoom">): Address<"Mat4">;
  pose_sample(pose: Handle<"PoseRoom">, clip: number, time: number, inPlace: boolean): void;
  pose_tracks(pose: Handle<"PoseRoom">, clip: number, time: number): void;
  state_current(graph: Handle<"Graph">, state: Address<"GraphState">, layer: number): number;
  state_heading(state: Address<"GraphState">): number;
  state_place(state: Address<"GraphState">, x: number, y: number, z: number, heading: number): void;
  state_set(graph: Handle<"Graph">, state: Address<"GraphState">, parameter: number, value: number): void;
  state_update(graph: Handle<"Graph">, state: Address<"GraphState">, seconds: number): void;
  state_x(state: Address<"GraphState">): number;
  state_y(state: Address<"GraphState">): number;
  state_z(state: Address<"GraphState">): number;
  vector_set(vector: Address<"Vec3d">, x: number, y: number, z: number): void;
}
