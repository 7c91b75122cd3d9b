// A camera's calibration, fitted to the frames that a session is given.

import type { Size } from "./projection.js";
import type { Lens } from "./tracker.js";

/**
 * The lens for `frame`, of one that was measured for frames of another size. A phone does not say
 * which way it turned or how it cropped, so a new shape keeps only what is symmetric.
 */
export function lensFor(frame: Size, lens: Lens, measured: Size): Lens {
  const scale = Math.max(frame.width, frame.height) / Math.max(measured.width, measured.height);
  const [focalX, focalY] = [lens.focalX * scale, lens.focalY * scale];
  const { distortion = [] } = lens;
  if (
    Math.hypot(frame.width - measured.width * scale, frame.height - measured.height * scale) < 2
  ) {
    const [centreX, centreY] = [lens.centreX * scale, lens.centreY * scale];
    return { focalX, focalY, centreX, centreY, distortion };
  }
  const isTurned = frame.width > frame.height !== measured.width > measured.height;
  return {
    focalX: isTurned ? focalY : focalX,
    focalY: isTurned ? focalX : focalY,
    centreX: frame.width / 2,
    centreY: frame.height / 2,
    distortion: distortion.map((value, i) => (i >> 1 === 1 ? 0 : value)),
  };
}

/** What a pinhole with the lens's focal lengths and centre would see, since engines draw as one. */
export function undistort({ data, width, height }: ImageData, lens: Lens): ImageData {
  const { focalX, focalY, centreX, centreY } = lens;
  const [k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0] = lens.distortion ?? [];
  const image = new ImageData(width, height);
  const [from, to] = [new Uint32Array(data.buffer), new Uint32Array(image.data.buffer)];
  for (let row = 0; row < height; row++) {
    const y = (row + 0.5 - centreY) / focalY;
    for (let column = 0; column < width; column++) {
      const x = (column + 0.5 - centreX) / focalX;
      const r2 = x * x + y * y;
      const radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3));
      const u = centreX - 0.5 + focalX * (x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x));
      const v = centreY - 0.5 + focalY * (y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y));
      let pixel = 0xff000000;
      if (u >= 0 && v >= 0 && u < width - 1 && v < height - 1) {
        const at = (v | 0) * width + (u | 0);
        const [right, down] = [(u * 256) & 255, (v * 256) & 255];
        const above = mix(from[at], from[at + 1], right);
        pixel = mix(above, mix(from[at + width], from[at + width + 1], right), down);
      }
      to[row * width + column] = pixel;
    }
  }
  return image;
}

/** Two RGBA pixels, with `weight` 256ths of the second. Every other channel is done at once. */
function mix(a: number, b: number, weight: number): number {
  const mask = 0xff00ff;
  const even = Math.imul(a & mask, 256 - weight) + Math.imul(b & mask, weight);
  const odd = Math.imul((a >> 8) & mask, 256 - weight) + Math.imul((b >> 8) & mask, weight);
  return ((even >> 8) & mask) | (odd & ~mask);
}
