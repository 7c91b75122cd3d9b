// A model may hold an archive's space scaled, turned and moved. Its user thinks in the space that
// the model is in, and the module in one of the archive's units.

import type { GroundQuery, Point } from "./engine.js";

/** A point of the world, and radians about +y. */
export interface Placement extends Point {
  heading: number;
}

/** Where one object is in another above it, as far as an upright character goes. */
export interface Nesting {
  position: Point;
  heading: number;
  scale: number;
}

export const UNNESTED: Nesting = { position: { x: 0, y: 0, z: 0 }, heading: 0, scale: 1 };

function turned({ x, y, z }: Point, heading: number): Point {
  const [cosine, sine] = [Math.cos(heading), Math.sin(heading)];
  return { x: x * cosine + z * sine, y, z: z * cosine - x * sine };
}

export function pointInside({ scale }: Nesting, { x, y, z }: Point): Point {
  return { x: x / scale, y: y / scale, z: z / scale };
}

/** From a model's placement to its root's. */
export function rootInside(nesting: Nesting, model: Placement): Placement {
  const { x, y, z } = turned(nesting.position, model.heading);
  const root = pointInside(nesting, { x: model.x + x, y: model.y + y, z: model.z + z });
  return { ...root, heading: model.heading + nesting.heading };
}

/** The inverse of `rootInside`. */
export function modelOutside(
  { position, heading: inner, scale }: Nesting,
  root: Placement,
): Placement {
  const heading = root.heading - inner;
  const { x, y, z } = turned(position, heading);
  return { x: scale * root.x - x, y: scale * root.y - y, z: scale * root.z - z, heading };
}

/** From a root's step in its own frame to the model's in its own. */
export function stepOutside(nesting: Nesting, step: Placement): Placement {
  const from = rootInside(nesting, { x: 0, y: 0, z: 0, heading: 0 });
  const { x, y, z } = turned(step, from.heading);
  const to = { x: from.x + x, y: from.y + y, z: from.z + z, heading: from.heading + step.heading };
  return modelOutside(nesting, to);
}

export function groundInside({ scale }: Nesting, ground: GroundQuery): GroundQuery {
  return (x, y, z, normal, motion) => {
    const height = ground(scale * x, scale * y, scale * z, normal, motion);
    motion.velocity.x /= scale;
    motion.velocity.y /= scale;
    motion.velocity.z /= scale;
    return height / scale;
  };
}
