// The orientation is that of the W3C's "Device Orientation and Motion": the device has x to its
// right, y to its top and z out of its screen, and is turned about z, then x, then y.

import { invalid } from "../error.js";
import type { Session } from "./session.js";
import type { Target } from "./target.js";

type Quaternion = readonly number[];

export interface GyroscopeOptions {
  /** For how long a lost target is held. By default, until a target is found. */
  seconds?: number;
}

/** Readings come 60 times a second, but not while the device is still. */
const LONGEST_STEP = 0.05;
/** Enough to reach back to when any frame was taken. */
const READINGS_KEPT = 120;

function product([ax, ay, az, aw]: Quaternion, [bx, by, bz, bw]: Quaternion): Quaternion {
  return [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
  ];
}

const inverse = ([x, y, z, w]: Quaternion): Quaternion => [-x, -y, -z, w];

function about(axis: 0 | 1 | 2, degrees: number): Quaternion {
  const half = (degrees * Math.PI) / 360;
  const rotation = [0, 0, 0, Math.cos(half)];
  rotation[axis] = Math.sin(half);
  return rotation;
}

function nlerp(from: Quaternion, to: Quaternion, fraction: number): Quaternion {
  const sign = from.reduce((dot, value, i) => dot + value * to[i], 0) < 0 ? -1 : 1;
  const sum = from.map((value, i) => value + fraction * (sign * to[i] - value));
  return sum.map((value) => value / Math.hypot(...sum));
}

function rotated(rotation: Quaternion, matrix: readonly number[]): number[] {
  return [0, 4, 8, 12].flatMap((at) => {
    const column = [...matrix.slice(at, at + 3), 0];
    const [x, y, z] = product(product(rotation, column), inverse(rotation));
    return [x, y, z, matrix[at + 3]];
  });
}

/**
 * While no target is in view, keeps those that were seen last in their direction, as if the phone
 * only turned. They are then `held`, and anchors stay visible. Without a sensor it does nothing.
 */
export class Gyroscope {
  /** It is `waiting` for a tap, an answer or a first reading, which a desktop never has. */
  state: "waiting" | "on" | "refused" = "waiting";
  private readonly ending = new AbortController();
  private readings: { time: number; worldFromDevice: Quaternion }[] = [];
  private readonly worldFromPicture = new Map<Target, number[]>();
  private seenAt = 0;
  private readonly seconds: number;

  /**
   * Asks for the sensor where a browser wants that, as on iOS, and says whether it may be used.
   * Only a click or a tap may ask: at any other time this fails, unless the answer is known.
   */
  static async requestPermission(): Promise<boolean> {
    const events = globalThis.DeviceOrientationEvent as { requestPermission?(): Promise<string> };
    return ((await events?.requestPermission?.()) ?? "granted") === "granted";
  }

  /** If permission is still needed, it is asked for at the first tap in the session's box. */
  constructor(
    private readonly session: Session,
    { seconds = Infinity }: GyroscopeOptions = {},
  ) {
    if (!(seconds > 0)) throw invalid(`seconds is ${seconds}, and must be more than 0`);
    this.seconds = seconds;
    const { signal } = this.ending;
    const ask = (): unknown =>
      Gyroscope.requestPermission().then(
        (granted) => {
          if (granted) addEventListener("deviceorientation", (e) => this.read(e), { signal });
          else this.state = "refused";
        },
        () => session.element.addEventListener("click", ask, { once: true, signal }),
      );
    ask();
    // The sensor stops with the page, and starts again from another heading.
    document.addEventListener("visibilitychange", () => this.forget(), { signal });
    session.signal.addEventListener("abort", () => this.stop(), { signal });
    const stopListening = session.on("frame", () => this.update());
    signal.addEventListener("abort", stopListening);
    if (session.signal.aborted) this.stop();
  }

  /** Lets go of the sensor and of the targets. The session's end does so too. */
  stop(): void {
    this.ending.abort();
    this.forget();
  }

  private forget(): void {
    this.readings = [];
    this.release();
  }

  private release(): void {
    for (const target of this.worldFromPicture.keys()) target.hold(undefined);
    this.worldFromPicture.clear();
  }

  private read({ alpha, beta, gamma, timeStamp }: DeviceOrientationEvent): void {
    if (alpha === null || beta === null || gamma === null) return;
    this.state = "on";
    const worldFromDevice = [about(2, alpha), about(0, beta), about(1, gamma)].reduce(product);
    this.readings.push({ time: timeStamp / 1000, worldFromDevice });
    if (this.readings.length > READINGS_KEPT) this.readings.shift();
  }

  /** When the frame on show was taken: a later reading would make a figure run ahead of the video. */
  private worldFromCamera(): Quaternion | undefined {
    const { frameTime, facesUser } = this.session;
    const before = this.readings.findLast(({ time }) => time <= frameTime) ?? this.readings.at(0);
    const after = this.readings.find(({ time }) => time > frameTime) ?? before;
    if (!before || !after) return undefined;
    const step = Math.min(after.time - before.time, LONGEST_STEP);
    const fraction = step && Math.max(1 - (after.time - frameTime) / step, 0);
    // The old property comes first. Safari 16.4 counts the new angle the wrong way round, and an
    // iPad counts it from landscape though its sensor's axes are those of portrait.
    const angle = (window.orientation as number | undefined) ?? screen.orientation.angle;
    // A mirror is only in the showing: a front camera's own frames are those of a half turn.
    return [
      nlerp(before.worldFromDevice, after.worldFromDevice, fraction),
      about(2, -angle),
      about(1, facesUser ? 180 : 0),
    ].reduce(product);
  }

  private update(): void {
    const { targets, frameTime } = this.session;
    const worldFromCamera = this.worldFromCamera();
    if (!worldFromCamera) return;
    const found = targets.filter((target) => target.found);
    if (
      targets.some((target) => target.found || target.unsure) ||
      frameTime - this.seenAt > this.seconds
    )
      this.release();
    for (const [target, pose] of this.worldFromPicture) {
      target.hold(rotated(inverse(worldFromCamera), pose));
    }
    for (const target of found) {
      this.worldFromPicture.set(target, rotated(worldFromCamera, target.cameraFromPicture));
      this.seenAt = frameTime;
    }
  }
}
