import { type Ray, Vector3 } from "three";
import { type Part, Parts } from "./parts.js";

const corners = [new Vector3(), new Vector3(), new Vector3()];
const rest = new Vector3();
const hit = new Vector3();

/** A character's matrices, and its morph weights. */
export interface Posed {
  palette: Float32Array;
  weights: Float32Array;
}

function skinVertex(part: Part, { palette, weights }: Posed, vertex: number, out: Vector3): void {
  const { attributes, morphs } = part;
  rest.fromBufferAttribute(attributes.position, vertex);
  for (let target = 0; morphs && target < morphs.count; target++)
    rest.addScaledVector(morphs.offsetOf(vertex, target), weights[morphs.first + target]);
  const { x, y, z } = rest;
  const row = (at: number) =>
    palette[at] * x + palette[at + 1] * y + palette[at + 2] * z + palette[at + 3];
  out.set(0, 0, 0);
  Parts.influences(part, vertex, (entry, weight) => {
    out.x += weight * row(12 * entry);
    out.y += weight * row(12 * entry + 4);
    out.z += weight * row(12 * entry + 8);
  });
}

/** Where a ray in a character's model space first meets its posed triangles. */
export function firstHit(ray: Ray, parts: readonly Part[], posed: Posed): Vector3 | undefined {
  let nearest: Vector3 | undefined;
  for (const part of parts) {
    const { index, attributes } = part.mesh.geometry;
    const count = (index ?? attributes.position).count;
    for (let first = 0; first + 2 < count; first += 3) {
      corners.forEach((corner, i) =>
        skinVertex(part, posed, index ? index.getX(first + i) : first + i, corner),
      );
      if (!ray.intersectTriangle(corners[0], corners[1], corners[2], false, hit)) continue;
      if (!nearest || hit.distanceTo(ray.origin) < nearest.distanceTo(ray.origin))
        nearest = hit.clone();
    }
  }
  return nearest;
}
