/** @module tarsus-motion/webgpu */

// A crowd under WebGPURenderer, on either of its back ends. Its materials get a position node, which
// the shadow passes take too.

import { InstancedBufferGeometry, type Material, Mesh, type Object3D, type Texture } from "three";
import {
  attribute,
  Fn,
  If,
  instanceIndex,
  int,
  ivec2,
  Loop,
  materialColor,
  normalLocal,
  positionLocal,
  tangentLocal,
  textureLoad,
  varying,
  vec3,
  vec4,
  vertexIndex,
} from "three/tsl";
import type { Node } from "three/webgpu";
import { TEXTURE_WIDTH } from "../../runtime/crowd.js";
import type { Graph } from "../../runtime/index.js";
import { type CrowdData, type CrowdOptions, DrawnCrowd, shareGeometry, TEXELS } from "./crowd.js";
import type { Morphs } from "./morphs.js";
import type { Part } from "./parts.js";

export type { CrowdHit, CrowdOptions } from "./crowd.js";

type Int = Node<"int">;
type Vec3 = Node<"vec3">;
type Vec4 = Node<"vec4">;

/** The renderer also reads these from a material that is not a node material. */
interface Nodes {
  positionNode?: Vec3 | null;
  castShadowPositionNode?: Vec3 | null;
  colorNode?: Vec4 | null;
}

function texelOf(table: Texture, texel: Int): Vec4 {
  const row = texel.div(int(TEXTURE_WIDTH));
  return textureLoad(table, ivec2(texel.sub(row.mul(int(TEXTURE_WIDTH))), row));
}

/** TSL's types leave out that a vector can be indexed. */
function elementOf(vector: Vec4, index: Int): Node<"float"> {
  return (vector as unknown as { element(index: Int): Node<"float"> }).element(index);
}

function instanceOf({ instances, instanceSize }: CrowdData, texel: Int): Vec4 {
  return texelOf(instances, int(instanceIndex).mul(int(instanceSize)).add(texel));
}

function morph({ count, first, texture }: Morphs, data: CrowdData, hasNormals: boolean): void {
  Loop(count, ({ i }) => {
    const place = i.add(int(first)).toVar();
    const texel = place.div(int(4)).toVar();
    const four = instanceOf(data, texel.add(int(TEXELS.weights))).toVar();
    const weight = elementOf(four, place.sub(texel.mul(int(4)))).toVar();
    If(weight.notEqual(0), () => {
      const offsets = int(vertexIndex).mul(int(count)).add(i).mul(int(2)).toVar();
      positionLocal.addAssign(texelOf(texture, offsets).xyz.mul(weight));
      if (hasNormals) normalLocal.addAssign(texelOf(texture, offsets.add(int(1))).xyz.mul(weight));
    });
  });
}

/** The three rows of a vertex's skinning matrix. */
function rowsOf({ rigid }: Part, data: CrowdData, character: Int): Vec4[] {
  const first = character.mul(int(data.paletteSize)).toVar();
  const rowOf = (entry: Int, row: number) =>
    texelOf(data.palettes, first.add(entry).mul(int(3)).add(int(row)).toVar());
  const indices = attribute<"uvec4">("skinIndex", "uvec4");
  const weights = attribute<"vec4">("skinWeight", "vec4");
  return [0, 1, 2].map((row) => {
    if (rigid !== undefined) return rowOf(int(rigid), row).toVar();
    const terms = (["x", "y", "z", "w"] as const).map((i) =>
      rowOf(int(indices[i]), row).mul(weights[i]),
    );
    return terms.reduce((sum, term) => sum.add(term)).toVar();
  });
}

/** By the inverse transpose, as three.js turns the normals of a mesh that is not skinned. */
function normalBy(rows: Vec4[]): Vec3 {
  const [a, b, c] = rows.map(({ xyz }) => xyz);
  const cofactors = [b.cross(c), c.cross(a), a.cross(b)].map((row) => row.dot(normalLocal));
  return vec3(cofactors[0], cofactors[1], cofactors[2]).div(a.dot(b.cross(c)));
}

/** `own` is the user's position node, which sees the skinned vertex as it would on a SkinnedMesh. */
function positionOf(part: Part, data: CrowdData, own: Vec3 | null | undefined): Vec3 {
  const { normal, tangent } = part.attributes;
  const directions = [normal && normalLocal, tangent && tangentLocal].filter(Boolean);
  return Fn(() => {
    const place = instanceOf(data, int(TEXELS.place)).toVar();
    const heading = instanceOf(data, int(TEXELS.heading)).toVar();
    const rows = rowsOf(part, data, int(place.w));
    const skinned = (given: Vec3, w: number) => {
      const point = vec4(given, w).toVar();
      return vec3(rows[0].dot(point), rows[1].dot(point), rows[2].dot(point));
    };
    const turned = (given: Vec3) => {
      const { x, y, z } = vec3(given).toVar();
      return vec3(
        x.mul(heading.x).add(z.mul(heading.y)),
        y,
        z.mul(heading.x).sub(x.mul(heading.y)),
      );
    };

    // First, or the first use of each would declare it inside the loop over the morph targets.
    for (const vector of [positionLocal, ...directions]) vector.assign(vector);
    if (part.morphs) morph(part.morphs, data, Boolean(normal));
    positionLocal.assign(skinned(positionLocal, 1));
    if (normal)
      normalLocal.assign(part.rigid === undefined ? skinned(normalLocal, 0) : normalBy(rows));
    if (tangent) tangentLocal.assign(skinned(tangentLocal, 0));
    const position = vec3(own ?? positionLocal).toVar();
    for (const direction of directions) direction.assign(turned(direction));
    return turned(position).add(place.xyz);
  })();
}

function forCrowd(source: Material & Nodes, part: Part, data: CrowdData): Material {
  const material = source.clone();
  const { positionNode, castShadowPositionNode, colorNode } = source;
  const tint = varying(instanceOf(data, int(TEXELS.tint)).xyz);
  material.positionNode = positionOf(part, data, positionNode);
  if (castShadowPositionNode)
    material.castShadowPositionNode = positionOf(part, data, castShadowPositionNode);
  material.colorNode = vec4(colorNode ?? (materialColor as Node as Vec4)).mul(vec4(tint, 1));
  // The key of a material that is not a node material knows nothing of its nodes.
  if (!("isNodeMaterial" in source)) material.customProgramCacheKey = () => material.uuid;
  return material;
}

/** A crowd for WebGPURenderer. */
export class Crowd extends DrawnCrowd {
  constructor(model: Object3D, graph: Graph, options: CrowdOptions) {
    super(model, graph, options);
    this.addMeshes(true, (part) => {
      const { material } = part.mesh;
      const copy = (one: Material) => forCrowd(one, part, this.data);
      const copies = Array.isArray(material) ? material.map(copy) : copy(material);
      return new Mesh(shareGeometry(new InstancedBufferGeometry(), part), copies);
    });
  }

  /** @internal */
  protected draw(meshes: readonly Mesh[]): void {
    for (const { geometry } of meshes)
      (geometry as InstancedBufferGeometry).instanceCount = this.drawn;
  }
}
