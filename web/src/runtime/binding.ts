// Finds an archive's joints and morph targets in a three.js model. It is here, and uses nothing of
// three.js but its types, so that only a page with an Archive downloads it.

import type { Bone, Mesh, Object3D } from "three";
import { LANES, type Sampler } from "../clips/sampler.js";
import { invalid } from "../error.js";
import type { Joint } from "./native.js";

type Objects = readonly (Object3D | undefined)[];

export interface Binding {
  /** For each joint, its object. */
  objects: Objects;
  /** The names of the joints that have none. */
  unbound: string[];
  morphed: { mesh: Mesh; tracks: string[][] }[];
  sampler: Sampler;
  /** The object whose space is the archive's model space: the model, or one that it wraps. */
  space: Object3D;
}

/** What GLTFLoader makes of a name. */
const sanitized = (name: string) => name.replace(/\s/g, "_").replace(/[[\].:/]/g, "");

/** GLTFLoader changes names to suit its tracks, and keeps the file's own in `userData`. */
function namesOf({ name, userData }: Object3D): string[] {
  return typeof userData.name === "string" && userData.name !== name
    ? [userData.name, name]
    : [name];
}

/**
 * Either may have joints that the other lacks, and proportions may differ a little. A joint's offset
 * from its parent is compared, since few poses change that.
 */
function checkFit(
  root: Object3D,
  joints: readonly Joint[],
  { objects, unbound, sampler }: Binding,
): void {
  const refuse = (why: string) =>
    invalid(
      `the model does not fit the archive: ${why}. Compress its own clips, or retarget these`,
    );
  const found = objects.filter((object) => object !== undefined);
  const bones = root.getObjectsByProperty("isBone", true).length;
  const foundBones = found.filter((object) => (object as Bone).isBone).length;
  if (2 * found.length < joints.length && 2 * foundBones <= bones) {
    const hint = /^node_\d+$/.test(unbound[0]) ? " (call nameNodes for unnamed ones)" : "";
    throw refuse(
      `it lacks ${unbound.length} of ${joints.length} joints, as '${unbound[0]}'${hint}`,
    );
  }

  const rest = sampler.rest();
  const faults = joints.flatMap(({ name, parent }, joint) => {
    const [object, at] = [objects[joint], sampler.placeOf(joint, 0)];
    const offset = object?.position.clone().set(rest[at], rest[at + LANES], rest[at + 2 * LANES]);
    if (!object || !offset || !objects[parent] || offset.length() < 1e-6) return [];
    const ratio = object.position.length() / offset.length();
    if (object.parent !== objects[parent]) return `'${name}' has another parent`;
    if (ratio > 1.5 || ratio < 1 / 1.5)
      return `'${name}' is ${+ratio.toPrecision(3)} times as long`;
    return offset.angleTo(object.position) > Math.PI / 4 ? `'${name}' has other axes` : "";
  });
  const misfits = faults.filter(Boolean);
  if (misfits.length > 2 && 2 * misfits.length > faults.length)
    throw refuse(`${misfits.length} of ${faults.length} bones differ; ${misfits[0]}`);
}

/** For each of an archive's joints its object in the model, if it has one. */
export function findJoints(root: Object3D, joints: readonly Joint[]): Objects {
  const byName = new Map<string, Object3D[]>();
  root.traverse((object) => {
    for (const name of namesOf(object)) {
      byName.get(name)?.push(object);
      if (!byName.has(name)) byName.set(name, [object]);
    }
  });

  const bound = new Map<number, Object3D | undefined>();
  const taken = new Set<Object3D | undefined>();
  const bind = (joint: number): void => {
    const { name, parent } = joints[joint];
    // A mesh may share the name of a bone: the one under the right parent comes first.
    const named = byName.get(name) ?? byName.get(sanitized(name)) ?? [];
    const free = named.filter((object) => !taken.has(object));
    const object = free.find((one) => one.parent === bound.get(parent)) ?? free.at(0);
    bound.set(joint, object);
    taken.add(object);
  };
  joints.forEach((_, joint) => {
    const unbound = [];
    for (let above = joint; above >= 0 && !bound.has(above); above = joints[above].parent)
      unbound.push(above);
    unbound.reverse().forEach(bind);
  });
  return joints.map((_, joint) => bound.get(joint));
}

/** The meshes with morph targets, and for each target the names that its float track may have. */
export function findMorphed(root: Object3D): Binding["morphed"] {
  const meshes = root.getObjectsByProperty("isObject3D", true) as Mesh[];
  return meshes.flatMap((mesh) => {
    const { morphTargetInfluences, morphTargetDictionary = {}, parent, userData } = mesh;
    if (!morphTargetInfluences) return [];
    // A mesh of several primitives is a group of them.
    const nodes = (userData.name === undefined && parent ? [mesh, parent] : [mesh]).flatMap(
      namesOf,
    );
    const tracks = morphTargetInfluences.map((_, index) => {
      const names = Object.keys(morphTargetDictionary);
      const own = names.filter((name) => morphTargetDictionary[name] === index);
      return [...own, `morph_${index}`].flatMap((name) => nodes.map((node) => `${node}.${name}`));
    });
    return { mesh, tracks };
  });
}

/**
 * A clip's `varies` of docs/format.md, for an archive that does not say. Every rotation counts: a
 * constant one may have moved in the source, and a turn that is added in each frame would pile up.
 */
export function guessVariations(sampler: Sampler, clip: number): string {
  const constantAt = sampler.constantsOf(clip, sampler.keysOf(clip).samples);
  const isExact = (number: number) => number === 0 || Math.log2(Math.abs(number)) % 1 === 0;
  const varies = (joint: number, property: number) =>
    +[0, 1, 2].some(
      (part) => !isExact(constantAt(sampler.placeOf(joint, property) + LANES * part)),
    );
  return sampler.parents.map((_, joint) => varies(joint, 0) + 2 + 4 * varies(joint, 2)).join("");
}

/** Throws if the model does not fit. */
export function bind(root: Object3D, joints: readonly Joint[], sampler: Sampler): Binding {
  if (!root?.isObject3D) throw invalid("a model is an Object3D, such as gltf.scene");
  const objects = findJoints(root, joints);
  const unbound = joints.filter((_, joint) => !objects[joint]).map(({ name }) => name);
  const top = objects.find((object, joint) => object && joints[joint].parent < 0);
  const space = top && top !== root ? (top.parent ?? root) : root;
  const binding = { objects, unbound, morphed: findMorphed(root), sampler, space };
  checkFit(root, joints, binding);
  return binding;
}
