// Written from the C++ tables of fields. To change it, change those and build the target
// `declarations`.

import type { Handle, Reply, Sent } from "../message.js";

/** Named bytes. */
export interface FileSet {
  /** Each under its name. */
  files: Readonly<Record<string, Uint8Array>>;
}

/** Some files. */
export interface Names {
  /** Their names. */
  names: readonly string[];
}

/** What came of it. */
export interface ParsedFbx {
  /** Its scene; empty after an error. */
  packed?: Uint8Array | undefined;
  /** That error's. Default: bad-input. */
  code?: "io" | "bad-input" | "unsupported" | "limit" | "invalid-argument" | "no-solution" | undefined;
  /** Likewise. */
  message?: string | undefined;
}

/** A file for ufbx. */
export interface FbxFile {
  /** What messages call it. */
  readonly name: string;
  /** All of it. */
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** In place of its own. In metres. */
  readonly unit?: number | undefined;
}

/** What one input gave. */
export interface GatheredFile {
  /** Its name. */
  readonly path: string;
  /** Under their final names. */
  readonly clips: readonly string[];
  /** The rig's joints that it lacks. */
  readonly missingJoints: readonly string[];
  /** Its joints that the rig lacks. */
  readonly extraJoints: readonly string[];
}

/** What compression did to one clip. */
export interface ClipReport {
  /** The clip's name. */
  readonly name: string;
  /** How many its source has. */
  readonly frames: number;
  /** 40 for each joint and 4 for each float track, in each frame. */
  readonly rawBytes: number;
  /** All that it adds to the archive. */
  readonly bytes: number;
  /** What no point passes at any time; it is proved. In metres. */
  readonly maxError: number;
  /** As measured half-way between rows; never more than 'maxError'. In metres. */
  readonly maxErrorBetweenFrames: number;
  /** The bound that it was held to, or its loosest joint. In metres. */
  readonly errorBound: number;
  /** Whether floats could not hold the default error, so that the bound is more. */
  readonly isLoosened: boolean;
  /** The poses that are stored. */
  readonly rows: number;
  /** The joint with 'maxError'. */
  readonly worstJoint: string;
  /** When it has that. In seconds. */
  readonly worstTime: number;
  /** The bound of its loosest float track; 0 if it has none. */
  readonly trackErrorBound: number;
  /** What no float track passes at any time. */
  readonly maxTrackError: number;
  /** The same as 'trackErrorBound'. */
  readonly trackError: number;
  /** The same as 'errorBound'. In millimetres. */
  readonly errorMm: number;
  /** The same as 'maxError'. In millimetres. */
  readonly maxErrorMm: number;
  /** The same as 'maxErrorBetweenFrames'. In millimetres. */
  readonly maxErrorBetweenFramesMm: number;
}

/** What went into an archive. */
export interface CompressReport {
  /** The archive's name; empty for a scene in memory. */
  readonly output: string;
  /** Its size. */
  readonly bytes: number;
  /** How many the rig has. */
  readonly joints: number;
  /** The bound that holds in all clips that have none of their own. In metres. */
  readonly errorBound: number;
  /** The same as 'errorBound'. In millimetres. */
  readonly errorMm: number;
  /** The file that gave the rig. */
  readonly rig: string;
  /** The inputs. */
  readonly files: readonly GatheredFile[];
  /** In the archive's order. */
  readonly clips: readonly ClipReport[];
  /** The error of each input that was passed over. */
  readonly skipped: readonly string[];
  /** What the user should know. */
  readonly notes: readonly string[];
}

/** A named instant. */
export interface TimedEvent {
  /** When it is. In seconds. */
  time: number | string;
  /** What it is called. */
  name: string;
}

/** One clip of an archive. The changes that it does not name are those of all clips. */
export interface ClipSettings {
  /** What the result calls it. */
  name: string;
  /** The clip that it is made from. Default: the one of that name. */
  source?: string | undefined;
  /** Events to add, at times in the finished clip. */
  events?: readonly TimedEvent[] | undefined;
  /** Trim: the time at which to start. In seconds. Default: the clip's start. */
  from?: number | string | undefined;
  /** The same as 'from'. */
  start?: number | string | undefined;
  /**
   * Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's end.
   */
  to?: number | string | undefined;
  /** The same as 'to'. */
  end?: number | string | undefined;
  /** Swap left and right. Default: false. */
  mirror?: boolean | undefined;
  /** Make each clip end as it begins, but for its travel. Default: false. */
  loop?: boolean | undefined;
  /** Strip the root motion; the hips keep their sway. Default: false. */
  inPlace?: boolean | undefined;
  /** Replace the keys by so many a second. In hertz. */
  resample?: number | string | undefined;
  /** The same as 'resample'. */
  rate?: number | string | undefined;
  /** This clip's own bound. In metres. */
  error?: number | string | undefined;
  /** Store it as a difference from a base pose. Default: false. */
  additive?: boolean | undefined;
  /** The clip that gives an additive clip's base pose. Default: each clip itself. */
  base?: string | undefined;
  /** The time of that pose in its clip. In seconds. Default: 0. */
  baseTime?: number | string | undefined;
  /** The base is the rest pose. Default: false. */
  baseRest?: boolean | undefined;
}

/** Clips to compress into one archive. */
export interface CompressJob {
  /** The .tarsus file to write. */
  output: string;
  /** Files and folders: glTF, VRM, BVH, FBX, COLLADA, ozz or .tarsus. */
  inputs: readonly string[];
  /**
   * The file that gives the rest pose, skins and meshes; it gives clips only if it is an input too.
   * Default: the first input with a skinned mesh, else a skin, else a joint.
   */
  rig?: string | undefined;
  /** Remove the still time before each clip's first key. Default: false. */
  trimStart?: boolean | undefined;
  /** Write the output without the inputs that are bad, and name those. Default: false. */
  keepGoing?: boolean | undefined;
  /**
   * A source's unit: metres for each, or cm, in, m. In metres. Default: its own; for BVH, a guess.
   */
  unit?: number | string | undefined;
  /** The skeleton of ozz animations. Default: the one beside them that fits. */
  skeleton?: string | undefined;
  /** Let a file name buffers and textures outside its own folder. Default: false. */
  allowOutsideFiles?: boolean | undefined;
  /**
   * How far any point or vertex may be off at any time, in model space; fails if that cannot be
   * met. In metres. Default: 'defaultError', or the finest that floats hold.
   */
  error?: number | string | undefined;
  /**
   * The bound without 'error', which is loosened where floats cannot hold it. In metres. Default:
   * 0.1 mm.
   */
  defaultError?: number | string | undefined;
  /**
   * The radius of the ball around each joint that the error holds in, in place of the meshes. In
   * metres. Default: 3 cm, and every vertex.
   */
  shell?: number | string | undefined;
  /** How far a float track may be off. Default: 0.001, or the finest that floats hold. */
  trackError?: number | undefined;
  /** The bounds of single clips, in place of 'error'. In metres. */
  clipErrors?: Readonly<Record<string, number | string>> | undefined;
  /** The bounds of single joints, in every clip. In metres. */
  jointErrors?: Readonly<Record<string, number | string>> | undefined;
  /** The same as 'jointErrors'. */
  jointError?: Readonly<Record<string, number | string>> | undefined;
  /** How long to search for a smaller file; the bound holds with either. Default: default. */
  effort?: "fast" | "default" | undefined;
  /** Keep the meshes and skins; the clips are the same without. Default: true. */
  meshes?: boolean | undefined;
  /** The clips to store as differences from a base pose. */
  additive?: readonly string[] | undefined;
  /** The clip that gives an additive clip's base pose. Default: each clip itself. */
  base?: string | undefined;
  /** The time of that pose in its clip. In seconds. Default: 0. */
  baseTime?: number | string | undefined;
  /** The base is the rest pose. Default: false. */
  baseRest?: boolean | undefined;
  /** Find foot contacts and root motion. Default: true. */
  locomotion?: boolean | undefined;
  /** The joints that touch the ground. Default: the ankles and the balls of the feet. */
  feet?: readonly string[] | undefined;
  /** The joint whose travel is the root motion. Default: the hips, or above. */
  root?: string | undefined;
  /** Root motion includes height. Default: false. */
  rootClimbs?: boolean | undefined;
  /**
   * The most threads to use; the result is the same with any. Default: one for each core, and in
   * WebAssembly one.
   */
  threads?: number | undefined;
  /** A source's frames a second. In hertz. Default: the rate that its keys lie on. */
  rate?: number | string | undefined;
  /** Trim: the time at which to start. In seconds. Default: the clip's start. */
  from?: number | string | undefined;
  /** The same as 'from'. */
  start?: number | string | undefined;
  /**
   * Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's end.
   */
  to?: number | string | undefined;
  /** The same as 'to'. */
  end?: number | string | undefined;
  /** Swap left and right. Default: false. */
  mirror?: boolean | undefined;
  /** Make each clip end as it begins, but for its travel. Default: false. */
  loop?: boolean | undefined;
  /** Strip the root motion; the hips keep their sway. Default: false. */
  inPlace?: boolean | undefined;
  /** Replace the keys by so many a second. In hertz. */
  resample?: number | string | undefined;
  /** Clips with settings of their own, which come first; several may be cut from one source. */
  clip?: readonly ClipSettings[] | undefined;
  /** The only clips to keep. Default: all. */
  clips?: readonly string[] | undefined;
  /** Keep the clips that are not chosen by name. Default: true. */
  otherClips?: boolean | undefined;
  /** New names for joints and clips, which the other options use. */
  rename?: Readonly<Record<string, string>> | undefined;
  /** Multiply every length. Default: 1. */
  scale?: number | undefined;
  /** The axis that is up in the input. Default: y; for BVH, told from its data. */
  up?: "x" | "y" | "z" | undefined;
  /** The axis that is up in the output. Default: y. */
  outUp?: "x" | "y" | "z" | undefined;
  /** Reverse an axis of the output, which changes its handedness. */
  flip?: "x" | "y" | "z" | undefined;
}

/** A file that a job wrote. */
export interface SavedFile {
  /** Its name. */
  readonly path: string;
  /** Its size. */
  readonly bytes: number;
  /** The clips in it. */
  readonly clips: readonly string[];
}

/** What a conversion wrote. */
export interface ConvertReport {
  /** The files. */
  readonly outputs: readonly SavedFile[];
  /** How many the rig has. */
  readonly joints: number;
  /** The outputs' unit. In metres. */
  readonly unit: number;
  /** The error of each input that was passed over. */
  readonly skipped: readonly string[];
  /** What the user should know. */
  readonly notes: readonly string[];
}

/** One clip of the result. The changes that it does not name are those of all clips. */
export interface ClipEdit {
  /** What the result calls it. */
  name: string;
  /** The clip that it is made from. Default: the one of that name. */
  source?: string | undefined;
  /** Events to add, at times in the finished clip. */
  events?: readonly TimedEvent[] | undefined;
  /** Trim: the time at which to start. In seconds. Default: the clip's start. */
  from?: number | string | undefined;
  /** The same as 'from'. */
  start?: number | string | undefined;
  /**
   * Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's end.
   */
  to?: number | string | undefined;
  /** The same as 'to'. */
  end?: number | string | undefined;
  /** Swap left and right. Default: false. */
  mirror?: boolean | undefined;
  /** Make each clip end as it begins, but for its travel. Default: false. */
  loop?: boolean | undefined;
  /** Strip the root motion; the hips keep their sway. Default: false. */
  inPlace?: boolean | undefined;
  /** Replace the keys by so many a second. In hertz. */
  resample?: number | string | undefined;
  /** The same as 'resample'. */
  rate?: number | string | undefined;
}

/** Clips to edit, and to write as glTF or BVH. */
export interface ConvertJob {
  /** The .glb, .gltf, .vrm, .vrma or .bvh file; with {clip} in it, one for each clip. */
  output: string;
  /** Files and folders: glTF, VRM, BVH, FBX, COLLADA, ozz or .tarsus. */
  inputs: readonly string[];
  /**
   * The file that gives the rest pose, skins and meshes; it gives clips only if it is an input too.
   * Default: the first input with a skinned mesh, else a skin, else a joint.
   */
  rig?: string | undefined;
  /** Remove the still time before each clip's first key. Default: false. */
  trimStart?: boolean | undefined;
  /** Write the output without the inputs that are bad, and name those. Default: false. */
  keepGoing?: boolean | undefined;
  /**
   * A source's unit: metres for each, or cm, in, m. In metres. Default: its own; for BVH, a guess.
   */
  unit?: number | string | undefined;
  /** The skeleton of ozz animations. Default: the one beside them that fits. */
  skeleton?: string | undefined;
  /** Let a file name buffers and textures outside its own folder. Default: false. */
  allowOutsideFiles?: boolean | undefined;
  /** The output's unit. In metres. Default: for glTF, m; for BVH, a BVH rig's own, or else cm. */
  outUnit?: number | string | undefined;
  /** The order of a BVH's rotation channels. Default: zxy. */
  order?: "xyz" | "xzy" | "yxz" | "yzx" | "zxy" | "zyx" | undefined;
  /** Turn the axes of a BVH's joints so that zero angles give the rest pose. Default: false. */
  zeroIsRest?: boolean | undefined;
  /** Keep the meshes, with their materials and textures. Default: true. */
  meshes?: boolean | undefined;
  /** Give a rig without meshes a rod for each bone. Default: false. */
  bones?: boolean | undefined;
  /** Trim: the time at which to start. In seconds. Default: the clip's start. */
  from?: number | string | undefined;
  /** The same as 'from'. */
  start?: number | string | undefined;
  /**
   * Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's end.
   */
  to?: number | string | undefined;
  /** The same as 'to'. */
  end?: number | string | undefined;
  /** Swap left and right. Default: false. */
  mirror?: boolean | undefined;
  /** Make each clip end as it begins, but for its travel. Default: false. */
  loop?: boolean | undefined;
  /** Strip the root motion; the hips keep their sway. Default: false. */
  inPlace?: boolean | undefined;
  /** Replace the keys by so many a second. In hertz. */
  resample?: number | string | undefined;
  /** The same as 'resample'. */
  rate?: number | string | undefined;
  /** Clips with changes of their own, which come first; several may be cut from one source. */
  clip?: readonly ClipEdit[] | undefined;
  /** The only clips to keep. Default: all. */
  clips?: readonly string[] | undefined;
  /** Keep the clips that are not chosen by name. Default: true. */
  otherClips?: boolean | undefined;
  /** New names for joints and clips, which the other options use. */
  rename?: Readonly<Record<string, string>> | undefined;
  /** Multiply every length. Default: 1. */
  scale?: number | undefined;
  /** The axis that is up in the input. Default: y; for BVH, told from its data. */
  up?: "x" | "y" | "z" | undefined;
  /** The axis that is up in the output. Default: y. */
  outUp?: "x" | "y" | "z" | undefined;
  /** Reverse an axis of the output, which changes its handedness. */
  flip?: "x" | "y" | "z" | undefined;
  /** The joints that touch the ground. Default: the ankles and the balls of the feet. */
  feet?: readonly string[] | undefined;
  /** The joint whose travel is the root motion. Default: the hips, or above. */
  root?: string | undefined;
  /** Root motion includes height. Default: false. */
  rootClimbs?: boolean | undefined;
  /**
   * The most threads to use; the result is the same with any. Default: one for each core, and in
   * WebAssembly one.
   */
  threads?: number | undefined;
}

/** What went into a packed GLB. */
export interface PackReport {
  /** Its name. */
  readonly output: string;
  /** Its size, before a server compresses it. */
  readonly bytes: number;
  /** Those of the clips and the graph. */
  readonly clipBytes: number;
  /** How many the rig has. */
  readonly joints: number;
  /** What no vertex passes at any time of any clip. In metres. */
  readonly errorBound: number;
  /** The most of that which rounding the meshes takes, from their decoded data. In metres. */
  readonly meshError: number;
  /** Whether it holds a graph. */
  readonly hasGraph: boolean;
  /** In the source's order. */
  readonly clips: readonly ClipReport[];
  /** The error of each input that was passed over. */
  readonly skipped: readonly string[];
  /** What the user should know. */
  readonly notes: readonly string[];
}

/** A model and its clips, to be packed into one small GLB for a web page. */
export interface PackJob {
  /** The .glb or .vrm file to write. */
  output: string;
  /**
   * How far any vertex may be off at any time, with the model's units as metres. In metres.
   * Default: 1 mm; for a model under 0.5 m or over 10 m, up to 1/2,000 of its size.
   */
  error?: number | string | undefined;
  /** A graph to store with the clips, in TOML or JSON. Default: the one that the model has. */
  graph?: string | undefined;
  /** How long to search for a smaller file; the bound holds with either. Default: default. */
  effort?: "fast" | "default" | undefined;
  /** Find foot contacts and root motion, which change no pose. Default: true. */
  locomotion?: boolean | undefined;
  /** Keep the texture coordinates and tangents that no material of the file uses. Default: true. */
  unusedAttributes?: boolean | undefined;
  /** Files and folders: glTF, VRM, BVH, FBX, COLLADA, ozz or .tarsus. */
  inputs: readonly string[];
  /**
   * The file that gives the rest pose, skins and meshes; it gives clips only if it is an input too.
   * Default: the first input with a skinned mesh, else a skin, else a joint.
   */
  rig?: string | undefined;
  /** Remove the still time before each clip's first key. Default: false. */
  trimStart?: boolean | undefined;
  /** Write the output without the inputs that are bad, and name those. Default: false. */
  keepGoing?: boolean | undefined;
  /**
   * A source's unit: metres for each, or cm, in, m. In metres. Default: its own; for BVH, a guess.
   */
  unit?: number | string | undefined;
  /** The skeleton of ozz animations. Default: the one beside them that fits. */
  skeleton?: string | undefined;
  /** Let a file name buffers and textures outside its own folder. Default: false. */
  allowOutsideFiles?: boolean | undefined;
  /** Trim: the time at which to start. In seconds. Default: the clip's start. */
  from?: number | string | undefined;
  /** The same as 'from'. */
  start?: number | string | undefined;
  /**
   * Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's end.
   */
  to?: number | string | undefined;
  /** The same as 'to'. */
  end?: number | string | undefined;
  /** Swap left and right. Default: false. */
  mirror?: boolean | undefined;
  /** Make each clip end as it begins, but for its travel. Default: false. */
  loop?: boolean | undefined;
  /** Strip the root motion; the hips keep their sway. Default: false. */
  inPlace?: boolean | undefined;
  /** Replace the keys by so many a second. In hertz. */
  resample?: number | string | undefined;
  /** The same as 'resample'. */
  rate?: number | string | undefined;
  /** Clips with changes of their own, which come first; several may be cut from one source. */
  clip?: readonly ClipEdit[] | undefined;
  /** The only clips to keep. Default: all. */
  clips?: readonly string[] | undefined;
  /** Keep the clips that are not chosen by name. Default: true. */
  otherClips?: boolean | undefined;
  /** New names for joints and clips, which the other options use. */
  rename?: Readonly<Record<string, string>> | undefined;
  /** Multiply every length. Default: 1. */
  scale?: number | undefined;
  /** The axis that is up in the input. Default: y; for BVH, told from its data. */
  up?: "x" | "y" | "z" | undefined;
  /** The axis that is up in the output. Default: y. */
  outUp?: "x" | "y" | "z" | undefined;
  /** Reverse an axis of the output, which changes its handedness. */
  flip?: "x" | "y" | "z" | undefined;
  /** The joints that touch the ground. Default: the ankles and the balls of the feet. */
  feet?: readonly string[] | undefined;
  /** The joint whose travel is the root motion. Default: the hips, or above. */
  root?: string | undefined;
  /** Root motion includes height. Default: false. */
  rootClimbs?: boolean | undefined;
  /**
   * The most threads to use; the result is the same with any. Default: one for each core, and in
   * WebAssembly one.
   */
  threads?: number | undefined;
}

/** A joint of the source, and the one of the rig that follows it. */
export interface JointPair {
  /**
   * Such as hips or left_shin; a pair with an empty one copies the joint's rotation from its rest
   * pose.
   */
  role: string;
  /** Empty for none. */
  source: string;
  /** Empty for none. */
  target: string;
}

/** How clips were moved onto a rig. */
export interface RetargetReport {
  /** Which joint follows which. */
  readonly map: readonly JointPair[];
  /** The files. */
  readonly outputs: readonly SavedFile[];
  /** What compression did, if the output is an archive. */
  readonly clips: readonly ClipReport[];
  /** What the user should know. */
  readonly notes: readonly string[];
}

/** Clips to move onto another rig. */
export interface RetargetJob {
  /** The file with the motion. */
  input: string;
  /** The file with the character. */
  to: string;
  /** The .tarsus, .glb, .gltf, .vrm or .bvh file to write. Default: only match the joints. */
  output?: string | undefined;
  /** The rig's unit. In metres. Default: its own, or 'unit' if both files are of one format. */
  rigUnit?: number | string | undefined;
  /**
   * A source's unit: metres for each, or cm, in, m. In metres. Default: its own; for BVH, a guess.
   */
  unit?: number | string | undefined;
  /** The skeleton of ozz animations. Default: the one beside them that fits. */
  skeleton?: string | undefined;
  /** Let a file name buffers and textures outside its own folder. Default: false. */
  allowOutsideFiles?: boolean | undefined;
  /**
   * Which joint follows which: the pairs, or a TOML file of them. Default: matched by name or
   * shape.
   */
  map?: readonly JointPair[] | string | undefined;
  /** The clips to take. Default: all. */
  clips?: readonly string[] | undefined;
  /** The same as 'clips'. */
  clip?: readonly string[] | undefined;
  /** The axis that is up in the source. Default: told from how it stands. */
  sourceUp?: "x" | "y" | "z" | undefined;
  /** Hold the feet where the source's rest on the floor. Default: true. */
  plantFeet?: boolean | undefined;
  /** The same as 'plantFeet'. */
  planting?: boolean | undefined;
  /**
   * Keep hands on the floor and on each other, and arms out of the body. Default: as 'plantFeet'.
   */
  fitArms?: boolean | undefined;
  /** A source's frames a second. In hertz. Default: the rate that its keys lie on. */
  rate?: number | string | undefined;
  /**
   * The most threads to use; the result is the same with any. Default: one for each core, and in
   * WebAssembly one.
   */
  threads?: number | undefined;
  /** The output's unit. In metres. Default: for glTF, m; for BVH, a BVH rig's own, or else cm. */
  outUnit?: number | string | undefined;
  /** The order of a BVH's rotation channels. Default: zxy. */
  order?: "xyz" | "xzy" | "yxz" | "yzx" | "zxy" | "zyx" | undefined;
  /** Turn the axes of a BVH's joints so that zero angles give the rest pose. Default: false. */
  zeroIsRest?: boolean | undefined;
  /** Keep the meshes, with their materials and textures. Default: true. */
  meshes?: boolean | undefined;
  /** Give a rig without meshes a rod for each bone. Default: false. */
  bones?: boolean | undefined;
  /**
   * How far any point or vertex may be off at any time, in model space; fails if that cannot be
   * met. In metres. Default: 'defaultError', or the finest that floats hold.
   */
  error?: number | string | undefined;
  /**
   * The bound without 'error', which is loosened where floats cannot hold it. In metres. Default:
   * 0.1 mm.
   */
  defaultError?: number | string | undefined;
  /**
   * The radius of the ball around each joint that the error holds in, in place of the meshes. In
   * metres. Default: 3 cm, and every vertex.
   */
  shell?: number | string | undefined;
  /** How far a float track may be off. Default: 0.001, or the finest that floats hold. */
  trackError?: number | undefined;
  /** The bounds of single clips, in place of 'error'. In metres. */
  clipErrors?: Readonly<Record<string, number | string>> | undefined;
  /** The bounds of single joints, in every clip. In metres. */
  jointErrors?: Readonly<Record<string, number | string>> | undefined;
  /** The same as 'jointErrors'. */
  jointError?: Readonly<Record<string, number | string>> | undefined;
  /** How long to search for a smaller file; the bound holds with either. Default: default. */
  effort?: "fast" | "default" | undefined;
  /** The clips to store as differences from a base pose. */
  additive?: readonly string[] | undefined;
  /** The clip that gives an additive clip's base pose. Default: each clip itself. */
  base?: string | undefined;
  /** The time of that pose in its clip. In seconds. Default: 0. */
  baseTime?: number | string | undefined;
  /** The base is the rest pose. Default: false. */
  baseRest?: boolean | undefined;
  /** Find foot contacts and root motion. Default: true. */
  locomotion?: boolean | undefined;
  /** The joints that touch the ground. Default: the ankles and the balls of the feet. */
  feet?: readonly string[] | undefined;
  /** The joint whose travel is the root motion. Default: the hips, or above. */
  root?: string | undefined;
  /** Root motion includes height. Default: false. */
  rootClimbs?: boolean | undefined;
}

/** An archive, and the report on it. */
export interface Compressed {
  /** A whole .tarsus file, with the same bytes as the command line gives. */
  readonly archive: Uint8Array<ArrayBuffer>;
  /** The archive's name; empty for a scene in memory. */
  readonly output: string;
  /** Its size. */
  readonly bytes: number;
  /** How many the rig has. */
  readonly joints: number;
  /** The bound that holds in all clips that have none of their own. In metres. */
  readonly errorBound: number;
  /** The same as 'errorBound'. In millimetres. */
  readonly errorMm: number;
  /** The file that gave the rig. */
  readonly rig: string;
  /** The inputs. */
  readonly files: readonly GatheredFile[];
  /** In the archive's order. */
  readonly clips: readonly ClipReport[];
  /** The error of each input that was passed over. */
  readonly skipped: readonly string[];
  /** What the user should know. */
  readonly notes: readonly string[];
}

/** How to make a scene into an archive. */
export interface CompressOptions {
  /**
   * How far any point or vertex may be off at any time, in model space; fails if that cannot be
   * met. In metres. Default: 'defaultError', or the finest that floats hold.
   */
  error?: number | string | undefined;
  /**
   * The bound without 'error', which is loosened where floats cannot hold it. In metres. Default:
   * 0.1 mm.
   */
  defaultError?: number | string | undefined;
  /**
   * The radius of the ball around each joint that the error holds in, in place of the meshes. In
   * metres. Default: 3 cm, and every vertex.
   */
  shell?: number | string | undefined;
  /** How far a float track may be off. Default: 0.001, or the finest that floats hold. */
  trackError?: number | undefined;
  /** The bounds of single clips, in place of 'error'. In metres. */
  clipErrors?: Readonly<Record<string, number | string>> | undefined;
  /** The bounds of single joints, in every clip. In metres. */
  jointErrors?: Readonly<Record<string, number | string>> | undefined;
  /** The same as 'jointErrors'. */
  jointError?: Readonly<Record<string, number | string>> | undefined;
  /** How long to search for a smaller file; the bound holds with either. Default: default. */
  effort?: "fast" | "default" | undefined;
  /** Keep the meshes and skins; the clips are the same without. Default: true. */
  meshes?: boolean | undefined;
  /** The clips to store as differences from a base pose. */
  additive?: readonly string[] | undefined;
  /** The clip that gives an additive clip's base pose. Default: each clip itself. */
  base?: string | undefined;
  /** The time of that pose in its clip. In seconds. Default: 0. */
  baseTime?: number | string | undefined;
  /** The base is the rest pose. Default: false. */
  baseRest?: boolean | undefined;
  /** Find foot contacts and root motion. Default: true. */
  locomotion?: boolean | undefined;
  /** The joints that touch the ground. Default: the ankles and the balls of the feet. */
  feet?: readonly string[] | undefined;
  /** The joint whose travel is the root motion. Default: the hips, or above. */
  root?: string | undefined;
  /** Root motion includes height. Default: false. */
  rootClimbs?: boolean | undefined;
  /**
   * The most threads to use; the result is the same with any. Default: one for each core, and in
   * WebAssembly one.
   */
  threads?: number | undefined;
  /** A source's frames a second. In hertz. Default: the rate that its keys lie on. */
  rate?: number | string | undefined;
  /** Trim: the time at which to start. In seconds. Default: the clip's start. */
  from?: number | string | undefined;
  /** The same as 'from'. */
  start?: number | string | undefined;
  /**
   * Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's end.
   */
  to?: number | string | undefined;
  /** The same as 'to'. */
  end?: number | string | undefined;
  /** Swap left and right. Default: false. */
  mirror?: boolean | undefined;
  /** Make each clip end as it begins, but for its travel. Default: false. */
  loop?: boolean | undefined;
  /** Strip the root motion; the hips keep their sway. Default: false. */
  inPlace?: boolean | undefined;
  /** Replace the keys by so many a second. In hertz. */
  resample?: number | string | undefined;
  /** Clips with settings of their own, which come first; several may be cut from one source. */
  clip?: readonly ClipSettings[] | undefined;
  /** The only clips to keep. Default: all. */
  clips?: readonly string[] | undefined;
  /** Keep the clips that are not chosen by name. Default: true. */
  otherClips?: boolean | undefined;
  /** New names for joints and clips, which the other options use. */
  rename?: Readonly<Record<string, string>> | undefined;
  /** Multiply every length. Default: 1. */
  scale?: number | undefined;
  /** The axis that is up in the input. Default: y; for BVH, told from its data. */
  up?: "x" | "y" | "z" | undefined;
  /** The axis that is up in the output. Default: y. */
  outUp?: "x" | "y" | "z" | undefined;
  /** Reverse an axis of the output, which changes its handedness. */
  flip?: "x" | "y" | "z" | undefined;
}

/** Changes to a scene. */
export interface EditOptions {
  /** Trim: the time at which to start. In seconds. Default: the clip's start. */
  from?: number | string | undefined;
  /** The same as 'from'. */
  start?: number | string | undefined;
  /**
   * Trim: the time at which to end, if the clip lasts so long. In seconds. Default: the clip's end.
   */
  to?: number | string | undefined;
  /** The same as 'to'. */
  end?: number | string | undefined;
  /** Swap left and right. Default: false. */
  mirror?: boolean | undefined;
  /** Make each clip end as it begins, but for its travel. Default: false. */
  loop?: boolean | undefined;
  /** Strip the root motion; the hips keep their sway. Default: false. */
  inPlace?: boolean | undefined;
  /** Replace the keys by so many a second. In hertz. */
  resample?: number | string | undefined;
  /** The same as 'resample'. */
  rate?: number | string | undefined;
  /** Clips with changes of their own, which come first; several may be cut from one source. */
  clip?: readonly ClipEdit[] | undefined;
  /** The only clips to keep. Default: all. */
  clips?: readonly string[] | undefined;
  /** Keep the clips that are not chosen by name. Default: true. */
  otherClips?: boolean | undefined;
  /** New names for joints and clips, which the other options use. */
  rename?: Readonly<Record<string, string>> | undefined;
  /** Multiply every length. Default: 1. */
  scale?: number | undefined;
  /** The axis that is up in the input. Default: y; for BVH, told from its data. */
  up?: "x" | "y" | "z" | undefined;
  /** The axis that is up in the output. Default: y. */
  outUp?: "x" | "y" | "z" | undefined;
  /** Reverse an axis of the output, which changes its handedness. */
  flip?: "x" | "y" | "z" | undefined;
  /** The joints that touch the ground. Default: the ankles and the balls of the feet. */
  feet?: readonly string[] | undefined;
  /** The joint whose travel is the root motion. Default: the hips, or above. */
  root?: string | undefined;
  /** Root motion includes height. Default: false. */
  rootClimbs?: boolean | undefined;
}

/** A joint of a scene. */
export interface SourceJoint {
  /** What it is called. */
  name: string;
  /** The index of its parent; -1 for a root. */
  parent: number;
  /** Ten numbers, relative to its parent: position, quaternion (x, y, z, w) and scale. */
  rest: ArrayLike<number>;
  /** The distance to the farthest vertex that it moves. In metres. Default: 0. */
  reach?: number | undefined;
}

/** A clip of a scene. */
export interface SceneClip {
  /** What it is called. */
  readonly name: string;
  /** How long it lasts. In seconds. */
  readonly duration: number;
}

/** What a scene holds. */
export interface SceneInfo {
  /** That of its file. In metres. */
  readonly unit: number;
  /** In the order of their source. */
  readonly joints: readonly SourceJoint[];
  /** Likewise. */
  readonly clips: readonly SceneClip[];
  /** What the user should know. */
  readonly notes: readonly string[];
}

/** Which joint follows which. */
export interface JointMap {
  /** In order. */
  readonly pairs: readonly JointPair[];
}

/** A mesh at rest. */
export interface SourceMesh {
  /** What it is called. */
  readonly name: string;
  /** Three numbers for each vertex. */
  readonly positions: Float32Array<ArrayBuffer>;
  /** Likewise, or none. */
  readonly normals: Float32Array<ArrayBuffer>;
  /** Three for each triangle. */
  readonly indices: Uint32Array<ArrayBuffer>;
  /** How many 'entries' and 'weights' each vertex has, the heaviest first; 0 if it is rigid. */
  readonly influences: number;
  /** Indices into 'joints'. */
  readonly entries: Uint16Array<ArrayBuffer>;
  /** One for each of those. */
  readonly weights: Float32Array<ArrayBuffer>;
  /**
   * For each vertex, from 0 for linear skinning to 1 for dual quaternions; none if the skin is
   * linear.
   */
  readonly dualWeights: Float32Array<ArrayBuffer>;
  /** For each entry a joint. A rigid mesh has one, which is -1 if it hangs on none. */
  readonly joints: Int32Array<ArrayBuffer>;
  /** For each entry a matrix from the mesh's space to that joint's. */
  readonly inverseBinds: Float64Array<ArrayBuffer>;
}

/** A scene's meshes. */
export interface Meshes {
  /** In order. */
  readonly meshes: readonly SourceMesh[];
}

/** A while in which a joint rests on the ground. */
export interface FramedContact {
  /** Its index. */
  joint: number;
  /** When it lands. In seconds. */
  begin: number;
  /** When it lifts. In seconds. */
  end: number;
}

/** A keyframe of root motion. */
export interface RootKey {
  /** When it is. In seconds. */
  time: number;
  /** In the world. In metres. */
  position?: readonly [number, number, number] | undefined;
  /** About +y. In radians. Default: 0. */
  heading?: number | undefined;
}

/** A clip as whole poses. */
export interface FramedClip {
  /** What it is called. */
  name: string;
  /** Frames a second. In hertz. */
  rate: number;
  /** Ten numbers for each joint of the first frame, then of the second, and so on. */
  locals: ArrayLike<number>;
  /** Those of its feet. Default: found with the root path, if neither is given. */
  contacts?: readonly FramedContact[] | undefined;
  /** The way that it takes over the ground, in order of time. */
  rootPath?: readonly RootKey[] | undefined;
}

/** A rig and its clips. */
export interface FramedScene {
  /** The rig. */
  joints: readonly SourceJoint[];
  /** Its clips. */
  clips: readonly FramedClip[];
}

/** A file. */
export interface Named {
  /** Its name. */
  name: string;
}

/** How to read a source file. */
export interface ReadOptions {
  /**
   * A source's unit: metres for each, or cm, in, m. In metres. Default: its own; for BVH, a guess.
   */
  unit?: number | string | undefined;
  /** The skeleton of ozz animations. Default: the one beside them that fits. */
  skeleton?: string | undefined;
  /** Let a file name buffers and textures outside its own folder. Default: false. */
  allowOutsideFiles?: boolean | undefined;
}

/** An array. */
export interface Numbers {
  /** Its numbers. */
  readonly values: Float64Array<ArrayBuffer>;
}

/** How to move clips onto another rig. */
export interface RetargetOptions {
  /**
   * Which joint follows which: the pairs, or a TOML file of them. Default: matched by name or
   * shape.
   */
  map?: readonly JointPair[] | string | undefined;
  /** The clips to take. Default: all. */
  clips?: readonly string[] | undefined;
  /** The same as 'clips'. */
  clip?: readonly string[] | undefined;
  /** The axis that is up in the source. Default: told from how it stands. */
  sourceUp?: "x" | "y" | "z" | undefined;
  /** Hold the feet where the source's rest on the floor. Default: true. */
  plantFeet?: boolean | undefined;
  /** The same as 'plantFeet'. */
  planting?: boolean | undefined;
  /**
   * Keep hands on the floor and on each other, and arms out of the body. Default: as 'plantFeet'.
   */
  fitArms?: boolean | undefined;
  /** A source's frames a second. In hertz. Default: the rate that its keys lie on. */
  rate?: number | string | undefined;
  /**
   * The most threads to use; the result is the same with any. Default: one for each core, and in
   * WebAssembly one.
   */
  threads?: number | undefined;
}

/** A scene as glTF or BVH. */
export interface SavedScene {
  /** What the user should know. */
  readonly notes: readonly string[];
  /** Each under its name. */
  readonly files: Readonly<Record<string, Uint8Array<ArrayBuffer>>>;
}

/** How to write glTF or BVH. */
export interface SaveOptions {
  /** The output's unit. In metres. Default: for glTF, m; for BVH, a BVH rig's own, or else cm. */
  outUnit?: number | string | undefined;
  /** The order of a BVH's rotation channels. Default: zxy. */
  order?: "xyz" | "xzy" | "yxz" | "yzx" | "zxy" | "zyx" | undefined;
  /** Turn the axes of a BVH's joints so that zero angles give the rest pose. Default: false. */
  zeroIsRest?: boolean | undefined;
  /** Keep the meshes, with their materials and textures. Default: true. */
  meshes?: boolean | undefined;
  /** Give a rig without meshes a rod for each bone. Default: false. */
  bones?: boolean | undefined;
}

export interface Imports {
  parse_apart(file: Reply<FbxFile>): Sent<ParsedFbx>;
  progress(fraction: number): void;
}

export interface Exports {
  files_create(files: Sent<FileSet>): Handle<"MemoryFiles">;
  files_need_fbx(files: Sent<FileSet>): 0 | 1;
  files_read(files: Handle<"MemoryFiles">, names: Sent<Names>): Reply<FileSet>;
  run_compress(files: Handle<"MemoryFiles">, job: Sent<CompressJob>): Reply<CompressReport>;
  run_convert(files: Handle<"MemoryFiles">, job: Sent<ConvertJob>): Reply<ConvertReport>;
  run_pack(files: Handle<"MemoryFiles">, job: Sent<PackJob>): Reply<PackReport>;
  run_retarget(files: Handle<"MemoryFiles">, job: Sent<RetargetJob>): Reply<RetargetReport>;
  scene_compress(scene: Handle<"OpenScene">, options: Sent<CompressOptions>): Reply<Compressed>;
  scene_edit(scene: Handle<"OpenScene">, options: Sent<EditOptions>): Handle<"OpenScene">;
  scene_info(scene: Handle<"OpenScene">): Reply<SceneInfo>;
  scene_match(source: Handle<"OpenScene">, rig: Handle<"OpenScene">): Reply<JointMap>;
  scene_meshes(held: Handle<"OpenScene">): Reply<Meshes>;
  scene_of_frames(frames: Sent<FramedScene>): Handle<"OpenScene">;
  scene_open(file: Sent<Named>, bytes: Sent<Uint8Array>, beside: Sent<FileSet>, options: Sent<ReadOptions>): Handle<"OpenScene">;
  scene_pose(held: Handle<"OpenScene">, clip: number, time: number): Reply<Numbers>;
  scene_retarget(source: Handle<"OpenScene">, rig: Handle<"OpenScene">, options: Sent<RetargetOptions>): Handle<"OpenScene">;
  scene_save(scene: Handle<"OpenScene">, file: Sent<Named>, options: Sent<SaveOptions>): Reply<SavedScene>;
  scene_times(scene: Handle<"OpenScene">, clip: number): Reply<Numbers>;
}
