import { DataTexture, FloatType, RGBAFormat } from "three";
import { TarsusError } from "../../error.js";
import { TEXTURE_WIDTH } from "../../runtime/crowd.js";

/** What every WebGPU device allows. */
const MOST_ROWS = 8192;

/** The floats of a texture with at least this many texels. `what` is for the error. */
export function floatsFor(texels: number, what: string): number {
  const rows = Math.max(Math.ceil(texels / TEXTURE_WIDTH), 1);
  if (rows > MOST_ROWS) throw new TarsusError("limit", `${what} would not fit in a texture`);
  return 4 * TEXTURE_WIDTH * rows;
}

/** Shaders read it as one long row. */
export function floatTexture(floats: Float32Array): DataTexture {
  const rows = floats.length / 4 / TEXTURE_WIDTH;
  const texture = new DataTexture(floats, TEXTURE_WIDTH, rows, RGBAFormat, FloatType);
  texture.needsUpdate = true;
  return texture;
}
