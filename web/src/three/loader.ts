import {
  type AnimationClip,
  type BufferGeometry,
  Float32BufferAttribute,
  type Mesh,
  type Object3D,
} from "three";
import type { GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import { loadClipEngine } from "../clips/engine.js";
import {
  type Document,
  type Extension,
  EXTENSION,
  extensionOf,
  openPacked,
  parentsOf,
} from "../clips/packed.js";
import { Sampler } from "../clips/sampler.js";
import { fill, PackedClip, type Targets, trackPrefixOf } from "./tracks.js";

interface Json extends Document {
  asset: { generator?: string };
  animations?: object[];
  extensionsUsed?: string[];
}

async function openSampler(parser: GLTFParser, extension: Extension): Promise<Sampler> {
  const json = parser.json as Json;
  const [engine, bytes] = await Promise.all([
    loadClipEngine(),
    parser.getDependency("bufferView", extension.bufferView) as Promise<ArrayBuffer>,
  ]);
  const archive = openPacked(engine, json, extension, new Uint8Array(bytes));
  const sampler = new Sampler(engine, archive, parentsOf(json, extension));
  engine.call.release(archive);
  return sampler;
}

/** Lists the clips as animations, so that the loader names them and gives them their extras. */
function listAnimations(json: Json, { clips = [] }: Extension, { names }: Sampler): void {
  const plain = json.animations ?? [];
  const listed = names.map((own, index) => {
    const { name = own, extras, animation = -1 } = clips[index] ?? {};
    return { channels: [], samplers: [], ...plain[animation], name, extras };
  });
  const isMerged = (index: number) => clips.some(({ animation }) => animation === index);
  json.animations = [...listed, ...plain.filter((_, index) => !isMerged(index))];
}

async function targetsOf(parser: GLTFParser, extension: Extension): Promise<Targets> {
  const nodeAt = (node: number) => parser.getDependency("node", node) as Promise<Object3D>;
  const joints = extension.joints.map(async (node) => {
    const object = await nodeAt(node);
    // For Character and Crowd, which find joints by name.
    object.userData.name ||= `node_${node}`;
    return trackPrefixOf(object);
  });
  const morphs = (extension.morphs ?? []).map(async ({ node, tracks }) => {
    const object = await nodeAt(node);
    // A mesh of several primitives is a group of them.
    const primitives = object.children.filter(
      (child) => parser.associations.get(child)?.nodes === undefined,
    );
    return [object, ...primitives]
      .filter((mesh) => (mesh as Mesh).morphTargetInfluences)
      .map((mesh) => ({ name: trackPrefixOf(mesh), tracks: tracks.map((track) => [track]) }));
  });
  return { joints: await Promise.all(joints), morphs: (await Promise.all(morphs)).flat() };
}

async function lendMeshoptDecoder({ json, options }: GLTFParser): Promise<void> {
  const isUsed = (json as Json).extensionsUsed?.includes("EXT_meshopt_compression");
  if (!isUsed || options.meshoptDecoder) return;
  const { MeshoptDecoder } = await import("three/addons/libs/meshopt_decoder.module.js");
  options.meshoptDecoder = MeshoptDecoder;
}

/** `computeVertexNormals` and `mergeGeometries` take them for floats of their own, as the source had. */
function widen(geometry: BufferGeometry): void {
  for (const name of ["normal", "tangent", "skinWeight"]) {
    const small = geometry.getAttribute(name);
    if (!small?.normalized) continue;
    const { count, itemSize } = small;
    const floats = Float32Array.from({ length: count * itemSize }, (_, i) =>
      small.getComponent(Math.floor(i / itemSize), i % itemSize),
    );
    geometry.setAttribute(name, new Float32BufferAttribute(floats, itemSize));
  }
}

/** Only what it needs, since drei's loader is not three's own. */
export interface Plugin {
  name: string;
  beforeRoot(): Promise<void>;
  afterRoot(gltf: { animations: AnimationClip[]; scenes: Object3D[] }): Promise<void>;
}

/**
 * For `loader.register(tarsusPlugin)`, after which a GLTFLoader reads what `tarsus pack` writes.
 * Its `animations` are AnimationClips as ever.
 */
export function tarsusPlugin(given: object): Plugin {
  const parser = given as GLTFParser;
  let extension: Extension | undefined;
  let sampler: Sampler | undefined;
  return {
    name: EXTENSION,
    async beforeRoot() {
      extension = extensionOf(parser.json as Json);
      [sampler] = await Promise.all([
        extension && openSampler(parser, extension),
        lendMeshoptDecoder(parser),
      ]);
      if (extension && sampler) listAnimations(parser.json as Json, extension, sampler);
    },
    async afterRoot({ animations, scenes }) {
      for (const scene of (parser.json as Json).asset.generator === "Tarsus" ? scenes : [])
        scene.traverse((object) => (object as Mesh).isMesh && widen((object as Mesh).geometry));
      if (!extension || !sampler) return;
      const targets = await targetsOf(parser, extension);
      for (let index = 0; index < sampler.names.length; index++)
        fill(
          animations[index],
          new PackedClip(sampler, index, targets),
          extension.clips?.[index]?.varies,
        );
    },
  };
}
