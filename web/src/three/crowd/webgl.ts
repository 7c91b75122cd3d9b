// A crowd under WebGLRenderer, whose materials get other skinning and morphing chunks.

import {
  BufferGeometry,
  DynamicDrawUsage,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
  type Mesh,
  MeshDepthMaterial,
  MeshDistanceMaterial,
  type Object3D,
  RGBADepthPacking,
} from "three";
import { TEXTURE_WIDTH } from "../../runtime/crowd.js";
import type { Graph } from "../../runtime/index.js";
import { type CrowdData, type CrowdOptions, DrawnCrowd, shareGeometry, TEXELS } from "./crowd.js";
import type { Part } from "./parts.js";

const declarations = () => /* glsl */ `
uniform highp sampler2D tarsusPalettes, tarsusInstances, tarsusMorphs;
uniform int tarsusPaletteSize, tarsusInstanceSize, tarsusRigid, tarsusMorphCount, tarsusFirstWeight;

vec4 tarsusTexel(highp sampler2D table, int texel) {
  return texelFetch(table, ivec2(texel % ${TEXTURE_WIDTH}, texel / ${TEXTURE_WIDTH}), 0);
}

vec4 tarsusInstance(int texel) {
  return tarsusTexel(tarsusInstances, gl_InstanceID * tarsusInstanceSize + texel);
}

mat3x4 tarsusRows(int character, float entry) {
  int texel = 3 * (character * tarsusPaletteSize + int(entry));
  return mat3x4(tarsusTexel(tarsusPalettes, texel), tarsusTexel(tarsusPalettes, texel + 1),
                tarsusTexel(tarsusPalettes, texel + 2));
}

// The offsets of the position and of the normal.
mat2x3 tarsusMorph() {
  mat2x3 sum = mat2x3(0.0);
  for (int target = 0; target < tarsusMorphCount; target++) {
    int place = tarsusFirstWeight + target;
    float weight = tarsusInstance(${TEXELS.weights} + place / 4)[place % 4];
    if (weight == 0.0) continue;
    int texel = 2 * (gl_VertexID * tarsusMorphCount + target);
    sum += weight * mat2x3(tarsusTexel(tarsusMorphs, texel).xyz, tarsusTexel(tarsusMorphs, texel + 1).xyz);
  }
  return sum;
}
`;

const SKINNED = /* glsl */ `
attribute vec4 skinIndex;
attribute vec4 skinWeight;

mat3x4 tarsusMatrix(int i) {
  return tarsusRows(i, skinIndex.x) * skinWeight.x + tarsusRows(i, skinIndex.y) * skinWeight.y +
         tarsusRows(i, skinIndex.z) * skinWeight.z + tarsusRows(i, skinIndex.w) * skinWeight.w;
}

mat3 tarsusForNormals(mat3 linear) { return linear; }
`;

const RIGID = /* glsl */ `
mat3x4 tarsusMatrix(int i) { return tarsusRows(i, float(tarsusRigid)); }

mat3 tarsusForNormals(mat3 linear) { return transpose(inverse(linear)); }
`;

const start = () => /* glsl */ `$&
mat3x4 tarsusSkin = tarsusMatrix(int(tarsusInstance(${TEXELS.place}).w));
mat2x3 tarsusOffsets = tarsusMorph();
`;

const NORMALS = /* glsl */ `
objectNormal = (objectNormal + tarsusOffsets[1]) * tarsusForNormals(mat3(tarsusSkin));
#ifdef USE_TANGENT
objectTangent = vec4(objectTangent, 0.0) * tarsusSkin;
#endif
`;

const POSITIONS = "transformed = vec4(transformed + tarsusOffsets[0], 1.0) * tarsusSkin;";

/** A copy of a material whose skinning reads a crowd's palettes. The user's own changes stay. */
function forCrowd<M extends Material>(source: M, { rigid, morphs }: Part, data: CrowdData): M {
  const material = source.clone();
  const isSkinned = rigid === undefined;
  const values = {
    tarsusPalettes: data.palettes,
    tarsusPaletteSize: data.paletteSize,
    tarsusInstances: data.instances,
    tarsusInstanceSize: data.instanceSize,
    tarsusRigid: rigid ?? 0,
    tarsusMorphs: morphs?.texture ?? data.instances,
    tarsusMorphCount: morphs?.count ?? 0,
    tarsusFirstWeight: morphs?.first ?? 0,
  };
  material.customProgramCacheKey = () => `tarsus ${isSkinned} ${source.customProgramCacheKey()}`;
  material.onBeforeCompile = (shader, renderer) => {
    source.onBeforeCompile(shader, renderer);
    for (const [name, value] of Object.entries(values)) shader.uniforms[name] = { value };
    shader.vertexShader = shader.vertexShader
      .replace("#include <skinning_pars_vertex>", declarations() + (isSkinned ? SKINNED : RIGID))
      .replace(/void\s+main\s*\(\s*\)\s*\{/, start())
      .replace("#include <skinnormal_vertex>", NORMALS)
      .replace("#include <skinning_vertex>", POSITIONS);
  };
  return material;
}

function dynamic(capacity: number, size: number): InstancedBufferAttribute {
  const floats = new Float32Array(capacity * size);
  return new InstancedBufferAttribute(floats, size).setUsage(DynamicDrawUsage);
}

/** A crowd for WebGLRenderer. */
export class Crowd extends DrawnCrowd {
  private readonly placements: InstancedBufferAttribute;
  private readonly tints: InstancedBufferAttribute;

  constructor(model: Object3D, graph: Graph, options: CrowdOptions) {
    super(model, graph, options);
    this.placements = dynamic(options.capacity, 16);
    this.tints = dynamic(options.capacity, 3);
    this.addMeshes(false, (part) => {
      const { material } = part.mesh;
      const copy = <M extends Material>(one: M) => forCrowd(one, part, this.data);
      const copies = Array.isArray(material) ? material.map(copy) : copy(material);
      return Object.assign(
        new InstancedMesh(shareGeometry(new BufferGeometry(), part), copies, 0),
        {
          instanceMatrix: this.placements,
          instanceColor: this.tints,
          customDepthMaterial: copy(new MeshDepthMaterial({ depthPacking: RGBADepthPacking })),
          customDistanceMaterial: copy(new MeshDistanceMaterial()),
        },
      );
    });
  }

  /** @internal */
  protected draw(meshes: readonly Mesh[]): void {
    const { instances, drawn } = this;
    const placements = this.placements.array;
    const tints = this.tints.array;
    for (let i = 0, at = 0; i < drawn; i++, at += 4 * this.data.instanceSize) {
      const cosine = instances[at + 4 * TEXELS.heading];
      const sine = instances[at + 4 * TEXELS.heading + 1];
      placements[16 * i] = placements[16 * i + 10] = cosine;
      placements[16 * i + 2] = -sine;
      placements[16 * i + 8] = sine;
      placements[16 * i + 5] = placements[16 * i + 15] = 1;
      for (let k = 0; k < 3; k++) {
        placements[16 * i + 12 + k] = instances[at + 4 * TEXELS.place + k];
        tints[3 * i + k] = instances[at + 4 * TEXELS.tint + k];
      }
    }
    for (let i = 0; i < meshes.length; i++) meshes[i].count = drawn;
    this.placements.needsUpdate = this.tints.needsUpdate = true;
  }
}
