// Reads the numbers with which native/ar/tracking.cpp answers.

import { type ErrorCode, TarsusError } from "../error.js";

/** An image target that a tracker looks for. */
export interface LearntPicture {
  /** Its place among the sightings. */
  readonly index: number;
  /** Of its print. */
  readonly width: number;
  /** In the same unit. */
  readonly height: number;
  /** Why it will track poorly and what to change, if anything is wrong with it. */
  readonly warning?: string | undefined;
  /** Of the body that a label is on, at its top edge. */
  readonly diameter?: number | undefined;
  /** At its bottom edge. */
  readonly bottomDiameter?: number | undefined;
  /** x, y and z of each corner of the print, or of that body. */
  readonly positions: readonly number[];
  /** Its triangles, anticlockwise from outside. */
  readonly indices: readonly number[];
}

/** A pinhole camera's intrinsics. */
export interface Pinhole {
  /** The focal length across. In pixels. */
  readonly focalX: number;
  /** The focal length down. In pixels. */
  readonly focalY: number;
  /** The principal point, from the left. In pixels. */
  readonly centreX: number;
  /** The principal point, from the top. In pixels. */
  readonly centreY: number;
}

/** Where an image target is in a frame. */
export interface Sighting {
  /** From its space to the camera's, column-major. */
  readonly cameraFromPicture: readonly number[];
  /** Top-left, top-right, bottom-right and bottom-left. In pixels. */
  readonly corners: readonly (readonly [number, number])[];
  /** The centres of the patches that matched. In pixels. */
  readonly patches: readonly (readonly [number, number])[];
  /** Their fraction of those compared; cover, glare and blur lower it. */
  readonly agreement: number;
  /** The target's index; if it is unsure, one of the candidates. */
  readonly picture: number;
  /** A number that stays with this print while it is followed. */
  readonly print: number;
  /** If it is unsure, the look-alikes that it may be; else none. */
  readonly candidates: readonly number[];
}

/** In the order of C++'s. */
const ERROR_CODES: ErrorCode[] = [
  "io",
  "bad-input",
  "unsupported",
  "limit",
  "invalid-argument",
  "no-solution",
];

export class Answer {
  private at = 0;

  /** Throws if it is of a failure. */
  constructor(
    private readonly numbers: Float64Array,
    private readonly text: () => string,
  ) {
    const code = this.next();
    if (code >= 0) throw new TarsusError(ERROR_CODES[code], text());
  }

  learnt(index: number): LearntPicture {
    const [width, height, diameter, bottomDiameter] = this.list(this.next, 4);
    const warning = this.text();
    return {
      index,
      width,
      height,
      ...(warning && { warning }),
      ...(diameter > 0 && { diameter, bottomDiameter }),
      positions: this.list(this.next),
      indices: this.list(this.next),
    };
  }

  tracked(): { lens: Pinhole; prints: Sighting[] } {
    const [focalX, focalY, centreX, centreY] = this.list(this.next, 4);
    const point = (): [number, number] => [this.next(), this.next()];
    const prints = this.list(() => ({
      cameraFromPicture: this.list(this.next, 16),
      corners: this.list(point),
      patches: this.list(point),
      agreement: this.next(),
      picture: this.next(),
      print: this.next(),
      candidates: this.list(this.next),
    }));
    return { lens: { focalX, focalY, centreX, centreY }, prints };
  }

  private readonly next = (): number => this.numbers[this.at++];

  private list<T>(read: () => T, length = this.next()): T[] {
    return Array.from({ length }, read);
  }
}
