import type { Lens } from "./tracker.js";

export type Vector = [x: number, y: number, z: number];

export interface Size {
  width: number;
  height: number;
}

export interface Ray {
  origin: Vector;
  /** Of length 1. */
  direction: Vector;
}

/** How much a frame is enlarged so that it just covers a box. */
export function coverScale(frame: Size, box: Size): number {
  return Math.max(box.width / frame.width, box.height / frame.height);
}

/** OpenGL's projection, column-major, for a box that shows the middle of a frame which covers it. */
export function coverProjection(
  lens: Lens,
  frame: Size,
  box: Size,
  near: number,
  far: number,
): number[] {
  const scale = coverScale(frame, box);
  const perX = (2 * scale) / box.width;
  const perY = (2 * scale) / box.height;
  const shiftX = (frame.width / 2 - lens.centreX) * perX;
  const shiftY = (lens.centreY - frame.height / 2) * perY;
  // prettier-ignore
  return [
    lens.focalX * perX, 0, 0, 0,
    0, lens.focalY * perY, 0, 0,
    shiftX, shiftY, (far + near) / (near - far), -1,
    0, 0, (2 * far * near) / (near - far), 0,
  ];
}

/** In camera space, through the point of the box that is at (x, y) from -1 to 1, y up. */
export function rayThrough(projection: readonly number[], x: number, y: number): Ray {
  const across = (x + projection[8]) / projection[0];
  const up = (y + projection[9]) / projection[5];
  const length = Math.hypot(across, up, 1);
  return { origin: [0, 0, 0], direction: [across / length, up / length, -1 / length] };
}

/** The same ray in the space that a rigid matrix maps from. */
export function rayBefore(matrix: readonly number[], { origin, direction }: Ray): Ray {
  const turnedBack = ([x, y, z]: number[]) =>
    [0, 4, 8].map((at) => matrix[at] * x + matrix[at + 1] * y + matrix[at + 2] * z) as Vector;
  return {
    origin: turnedBack(origin.map((value, axis) => value - matrix[12 + axis])),
    direction: turnedBack(direction),
  };
}
