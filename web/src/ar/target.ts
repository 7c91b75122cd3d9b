import { TarsusError } from "../error.js";
import { bytesOf, isAddress, type Source } from "../source.js";
import { Emitter } from "./events.js";
import { type Ray, rayBefore, type Vector } from "./projection.js";
import type { LearntPicture, Sighting } from "./tracker.js";

/** An image file by its URL or its bytes, or anything that `createImageBitmap` takes. */
export type PictureSource = Source | ImageBitmapSource;

/** Where a ray meets an image target's plane. */
export interface Hit {
  target: Target;
  /** In the target's space, so y is 0. */
  point: Vector;
  /** Whether that is within the target's edges. */
  inside: boolean;
}

export interface TargetEvents {
  found: Target;
  lost: Target;
  /** After each frame that it is found in. */
  pose: Target;
  /** After each frame that it is held in, and once more when that ends. */
  hold: Target;
}

/**
 * An image target of a session. Its space is a floor for Y-up characters: the origin is its
 * centre, x runs to its right, z to its bottom edge, and y out of it.
 */
export class Target extends Emitter<TargetEvents> {
  /** Of the print, in the unit of its poses. */
  readonly width: number;
  readonly height: number;
  /** Why it will track poorly and what to change, if anything is wrong with it. */
  readonly warning: string | undefined;
  /** Whether it is in the frame on show. */
  found = false;
  /** Whether it is lost, and a `Gyroscope` keeps its direction. If neither, its pose is stale. */
  held = false;
  /** From the target's space to the camera's, column-major. */
  cameraFromPicture: readonly number[] = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
  /** The fraction of its patches that matched in the frame on show. */
  agreement = 0;

  /** @internal */
  constructor(
    readonly name: string,
    learnt: LearntPicture,
  ) {
    super();
    this.width = learnt.width;
    this.height = learnt.height;
    this.warning = learnt.warning;
  }

  /** Where a ray in camera space meets its plane, if it is found or held, and the ray does. */
  hit(ray: Ray): Hit | undefined {
    const { origin, direction } = rayBefore(this.cameraFromPicture, ray);
    const distance = -origin[1] / direction[1];
    if (!(this.found || this.held) || !(distance > 0 && distance < Infinity)) return undefined;
    const x = origin[0] + distance * direction[0];
    const z = origin[2] + distance * direction[2];
    const inside = Math.abs(x) <= this.width / 2 && Math.abs(z) <= this.height / 2;
    return { target: this, point: [x, 0, z], inside };
  }

  /** @internal */
  hold(cameraFromPicture: readonly number[] | undefined): void {
    if (!cameraFromPicture && !this.held) return;
    this.held = cameraFromPicture !== undefined;
    this.cameraFromPicture = cameraFromPicture ?? this.cameraFromPicture;
    this.emit("hold", this);
  }

  /** @internal */
  update(sighting: Sighting | undefined): void {
    const wasFound = this.found;
    this.found = sighting !== undefined;
    this.cameraFromPicture = sighting?.cameraFromPicture ?? this.cameraFromPicture;
    this.agreement = sighting?.agreement ?? 0;
    if (this.found) {
      this.hold(undefined);
      this.emit("pose", this);
    }
    if (this.found !== wasFound) this.emit(this.found ? "found" : "lost", this);
  }
}

/** What to call an image target in messages. */
export function nameOf(source: PictureSource): string {
  if (source instanceof File) return source.name;
  const address = source instanceof HTMLImageElement ? source.src : source;
  const isUrl = isAddress(address as Source) && !/^(data|blob):/.test(String(address));
  return isUrl ? String(address) : "picture";
}

export async function decodePicture(source: PictureSource, name: string): Promise<ImageBitmap> {
  const isFile =
    isAddress(source as Source) || source instanceof ArrayBuffer || ArrayBuffer.isView(source);
  const image = isFile ? new Blob([(await bytesOf(source as Source)) as BlobPart]) : source;
  try {
    if (image instanceof HTMLImageElement) await image.decode();
    return await createImageBitmap(image as ImageBitmapSource);
  } catch {
    throw new TarsusError("bad-input", `${name}: this is not an image that the browser can decode`);
  }
}
