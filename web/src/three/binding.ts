import { type Bone, type Mesh, type Object3D, PropertyBinding, Vector3 } from "three";
import { LANES, Sampler } from "../clips/sampler.js";
import { invalid } from "../error.js";
import type { Archive } from "../runtime/index.js";

/** What `nameNodes` needs of the result of GLTFLoader. */
export interface LoadedGltf {
  parser: { associations: Map<object, { nodes?: number }> };
}

/** Gives nodes that have no name the one that Tarsus knows them by. Call it before cloning. */
export function nameNodes({ parser }: LoadedGltf): void {
  for (const [object, place] of parser.associations) {
    const { userData, isObject3D } = object as Object3D;
    if (isObject3D && place?.nodes !== undefined) userData.name ||= `node_${place.nodes}`;
  }
}

/** GLTFLoader changes names to suit its tracks, and keeps the file's own in `userData`. */
export function namesOf({ name, userData }: Object3D): string[] {
  return typeof userData.name === "string" && userData.name !== name
    ? [userData.name, name]
    : [name];
}

const samplers = new WeakMap<Archive, Sampler>();

export function samplerOf(archive: Archive): Sampler {
  const parents = archive.joints.map(({ parent }) => parent);
  const sampler = samplers.get(archive) ?? new Sampler(archive.engine, archive.handle, parents);
  samplers.set(archive, sampler);
  return sampler;
}

/**
 * Either may have joints that the other lacks, and proportions may differ a little. A joint's offset
 * from its parent is compared, since few poses change that.
 */
function checkFit(root: Object3D, objects: readonly (Object3D | undefined)[], archive: Archive) {
  const { joints } = archive;
  const refuse = (why: string) =>
    invalid(
      `the model does not fit the archive: ${why}. Compress its own clips, or retarget these`,
    );
  const found = objects.filter((object) => object !== undefined);
  const bones = root.getObjectsByProperty("isBone", true).length;
  const foundBones = found.filter((object) => (object as Bone).isBone).length;
  if (2 * found.length < joints.length && 2 * foundBones <= bones) {
    const lacking = unboundIn(objects, archive);
    const hint = /^node_\d+$/.test(lacking[0]) ? " (call nameNodes for unnamed ones)" : "";
    throw refuse(
      `it lacks ${lacking.length} of ${joints.length} joints, as '${lacking[0]}'${hint}`,
    );
  }

  const sampler = samplerOf(archive);
  const rest = sampler.rest();
  const faults = joints.flatMap(({ name, parent }, joint) => {
    const [object, at] = [objects[joint], sampler.placeOf(joint, 0)];
    const offset = new Vector3(rest[at], rest[at + LANES], rest[at + 2 * LANES]);
    if (!object || !objects[parent] || offset.length() < 1e-6) return [];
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

/** For each of the archive's joints, its object at or below `root`. Throws if they do not fit. */
export function bindJoints(root: Object3D, archive: Archive): (Object3D | undefined)[] {
  const { joints } = archive;
  if (!joints) throw invalid("this is not an Archive; if it is a promise, await it first");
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
    const named = byName.get(name) ?? byName.get(PropertyBinding.sanitizeNodeName(name)) ?? [];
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
  const objects = joints.map((_, joint) => bound.get(joint));
  checkFit(root, objects, archive);
  return objects;
}

/** The meshes with morph targets, and for each target the names that its float track may have. */
export function morphedIn(root: Object3D): { mesh: Mesh; tracks: string[][] }[] {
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

/** The names of the joints that have no object. */
export function unboundIn(
  objects: readonly (Object3D | undefined)[],
  { joints }: Archive,
): string[] {
  return joints.filter((_, joint) => !objects[joint]).map(({ name }) => name);
}
