import { TarsusError } from "../error.js";
import { bytesOf, isAddress, type Source } from "../source.js";
import { Emitter } from "./events.js";
import { type Ray, rayBefore, type Vector } from "./projection.js";
import { isSaved, type LearntPicture, type Sighting, type Wrapping } from "./tracker.js";

/** An image or `.target` file by its URL or its bytes, or anything that `createImageBitmap` takes. */
export type PictureSource = Source | ImageBitmapSource;

export interface TargetOptions extends Wrapping {
  /** Of the print as it lies flat. With metres, poses are in metres. By default 1. */
  width?: number;
  /** For messages. */
  name?: string;
}

/** Where a ray meets an image target's plane, or the side of a label's body. */
export interface Hit {
  target: Target;
  /** In the target's space, so y is 0 on a flat one. */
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
  /** When `unsure` changes. */
  unsure: Target;
}

/**
 * An image target of a session. Its space is a floor for Y-up characters: the origin is its
 * centre, x runs to its right, z to its bottom edge, and y out of it. A label's origin is on its
 * body's axis, with y up that and z out through the label's centre.
 */
export class Target extends Emitter<TargetEvents> {
  /** Of the print, in the unit of its poses. */
  readonly width: number;
  readonly height: number;
  /** Of a label's body, at the label's top edge. A flat target has none. */
  readonly diameter: number | undefined;
  /** What hides things behind it: the print, or a label's body. Triangles are anticlockwise. */
  readonly mesh: { positions: readonly number[]; indices: readonly number[] };
  /** Why it will track poorly and what to change, if anything is wrong with it. */
  readonly warning: string | undefined;
  /** Whether it is in the frame on show. */
  found = false;
  /** Whether a print is in view, with this pose, that is not yet told from its look-alikes. */
  unsure = false;
  /** Whether it is lost, and a `Gyroscope` keeps its direction. If neither, its pose is stale. */
  held = false;
  /** From the target's space to the camera's, column-major. */
  cameraFromPicture: readonly number[] = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
  /** The fraction of its patches that matched in the frame on show. */
  agreement = 0;
  /** @internal The print that it follows. */
  print: number | undefined;

  /** @internal */
  constructor(
    readonly name: string,
    /** @internal */
    readonly learnt: LearntPicture,
  ) {
    super();
    this.width = learnt.width;
    this.height = learnt.height;
    this.diameter = learnt.diameter;
    this.mesh = { positions: learnt.positions, indices: learnt.indices };
    this.warning = learnt.warning;
  }

  /** Where a ray in camera space meets it, if it is found or held, and the ray does. */
  hit(ray: Ray): Hit | undefined {
    if (!(this.found || this.held)) return undefined;
    const { origin, direction } = rayBefore(this.cameraFromPicture, ray);
    const distance = this.diameter
      ? distanceToBody({ origin, direction }, this.mesh.positions)
      : -origin[1] / direction[1];
    if (!(distance > 0 && distance < Infinity)) return undefined;
    const [x, y, z] = origin.map((from, axis) => from + distance * direction[axis]);
    if (this.diameter) return { target: this, point: [x, y, z], inside: true };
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
    const { found: wasFound, unsure: wasUnsure } = this;
    this.found = sighting?.candidates.length === 0;
    this.unsure = sighting !== undefined && !this.found;
    this.print = this.found ? sighting?.print : undefined;
    this.cameraFromPicture = sighting?.cameraFromPicture ?? this.cameraFromPicture;
    this.agreement = sighting?.agreement ?? 0;
    if (this.unsure !== wasUnsure) this.emit("unsure", this);
    if (this.found) {
      this.hold(undefined);
      this.emit("pose", this);
    }
    if (this.found !== wasFound) this.emit(this.found ? "found" : "lost", this);
  }
}

/** Where a ray enters the side of a cone whose mesh begins with a point of each rim, or NaN. */
function distanceToBody({ origin: [x, y, z], direction }: Ray, rims: readonly number[]): number {
  const [dx, dy, dz] = direction;
  const [, top, topRadius, , bottom, bottomRadius] = rims;
  const slope = (topRadius - bottomRadius) / (top - bottom);
  const [radius, growth] = [topRadius + slope * (y - top), slope * dy];
  const a = dx * dx + dz * dz - growth * growth;
  const b = x * dx + z * dz - radius * growth;
  const distance = (-b - Math.sqrt(b * b - a * (x * x + z * z - radius * radius))) / a;
  return Math.abs(y + distance * dy) <= top ? distance : NaN;
}

/** Each target's print. It keeps the one that it has, so that figures never change places. */
export function assignPrints(
  targets: readonly Target[],
  prints: readonly Sighting[],
): (Sighting | undefined)[] {
  const free = new Set(prints);
  const take = ({ learnt }: Target, print?: number) => {
    const sighting = [...free].find(
      (one) =>
        one.picture === learnt.index &&
        !one.candidates.length &&
        one.print === (print ?? one.print),
    );
    if (sighting) free.delete(sighting);
    return sighting;
  };
  return targets
    .map((target) => (target.print === undefined ? undefined : take(target, target.print)))
    .map(
      (kept, i) =>
        kept ??
        take(targets[i]) ??
        prints.find(({ candidates }) => candidates.includes(targets[i].learnt.index)),
    );
}

/** What to call an image target in messages. */
export function nameOf(source: PictureSource): string {
  if (source instanceof File) return source.name;
  const address = source instanceof HTMLImageElement ? source.src : source;
  const isUrl = isAddress(address as Source) && !/^(data|blob):/.test(String(address));
  return isUrl ? String(address) : "picture";
}

/** The pixels of an image, or the bytes of a saved target. */
export async function decodePicture(
  source: PictureSource,
  name: string,
): Promise<ImageBitmap | Uint8Array> {
  let image = source;
  if (image instanceof Blob && isSaved(new Uint8Array(await image.slice(0, 8).arrayBuffer())))
    image = await image.arrayBuffer();
  if (isAddress(image as Source) || image instanceof ArrayBuffer || ArrayBuffer.isView(image)) {
    const bytes = await bytesOf(image as Source);
    // A message would copy all of a larger buffer that these are part of.
    if (isSaved(bytes)) return bytes.slice();
    image = new Blob([bytes as BlobPart]);
  }
  try {
    if (image instanceof HTMLImageElement) await image.decode();
    return await createImageBitmap(image as ImageBitmapSource);
  } catch {
    throw new TarsusError("bad-input", `${name}: this is not an image that the browser can decode`);
  }
}
