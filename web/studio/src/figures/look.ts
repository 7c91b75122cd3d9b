import type { SourceMesh } from "tarsus-motion/compressor";
import { nameNodes } from "tarsus-motion/three";
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";

/** A rig's meshes with their materials. Each Model takes a copy. */
export interface Look {
  /** Nothing, for a rig without meshes. */
  scene: THREE.Object3D | undefined;
  /** Those whose skins three.js cannot do. */
  dualSkins: readonly SourceMesh[];
  /** Whether it has no materials of its own. */
  isClay: boolean;
  notes: readonly string[];
}

export const clay = (): THREE.MeshStandardMaterial =>
  new THREE.MeshStandardMaterial({ color: "#e9b872", roughness: 0.6 });

/** A sky over a ground, all around. Without one, metal has nothing to mirror and is black. */
function surroundings(): THREE.Texture {
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 32 });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  const shades = pen.createLinearGradient(0, 0, 0, canvas.height);
  ["#d5dfee", "#b4bcc8", "#8d8f94", "#5d5a57", "#4a4744"].forEach((shade, i) =>
    shades.addColorStop(i / 4, shade),
  );
  pen.fillStyle = shades;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  return Object.assign(new THREE.CanvasTexture(canvas), {
    mapping: THREE.EquirectangularReflectionMapping,
    colorSpace: THREE.SRGBColorSpace,
  });
}

/** Its decoder is code made at run time, which the page forbids. A fallback image is drawn instead. */
function withoutBasis(parser: GLTFParser, notes: string[]) {
  const name = "KHR_texture_basisu";
  const { textures = [] } = parser.json as {
    textures?: { source?: number; extensions?: object }[];
  };
  const isOnlyBasis = (i: number) =>
    textures[i].source === undefined && name in (textures[i].extensions ?? {});
  if (textures.some((_, i) => isOnlyBasis(i)))
    notes.push("Its KTX2 textures are not drawn here. A saved GLB keeps them.");
  return {
    name,
    loadTexture: (i: number) => (isOnlyBasis(i) ? Promise.resolve(null as never) : null),
  };
}

export async function loadLook(
  glb: Uint8Array<ArrayBuffer> | undefined,
  meshes: readonly SourceMesh[] = [],
  known: readonly string[] = [],
): Promise<Look> {
  const notes = known.filter((note) => /texture|image/i.test(note));
  if (!glb) return { scene: undefined, dualSkins: [], isClay: true, notes };
  const gltf = await new GLTFLoader()
    .setMeshoptDecoder(MeshoptDecoder)
    .register((parser) => withoutBasis(parser, notes))
    .parseAsync(glb.slice().buffer, "");
  nameNodes(gltf);

  const plain = Object.assign(clay(), { side: THREE.DoubleSide });
  const drawn = gltf.scene.getObjectsByProperty("isMesh", true) as THREE.Mesh[];
  const { materials = [] } = gltf.parser.json as { materials?: object[] };
  // An archive keeps only the names of its materials.
  const isBare = ({ material }: THREE.Mesh) => {
    const index = gltf.parser.associations.get(material as THREE.Material)?.materials ?? -1;
    return Object.keys(materials[index] ?? {}).every((key) => key === "name");
  };
  const bare = drawn.filter(isBare);
  for (const mesh of bare) mesh.material = plain;
  let sky: THREE.Texture | undefined;
  for (const material of drawn.map((mesh) => mesh.material as THREE.MeshStandardMaterial)) {
    if (material.metalness > 0.5) material.envMap = sky ??= surroundings();
  }
  for (const light of gltf.scene.getObjectsByProperty("isLight", true)) light.visible = false;
  const dualSkins = meshes.filter(({ dualWeights }) => dualWeights.length > 0);
  return { scene: gltf.scene, dualSkins, isClay: bare.length === drawn.length, notes };
}
