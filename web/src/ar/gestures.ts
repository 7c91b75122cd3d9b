import { invalid } from "../error.js";
import { Emitter } from "./events.js";
import { type Pointer, Pointers } from "./pointers.js";
import type { Vector } from "./projection.js";
import type { Session } from "./session.js";
import type { Target } from "./target.js";

export interface GestureOptions {
  /** Each is on by default. */
  drag?: boolean;
  pinch?: boolean;
  turn?: boolean;
  /** By default 0.25 and 4. */
  minScale?: number;
  maxScale?: number;
  /** How far from the target's centre a drag can go. By default the target's longer side. */
  reach?: number;
}

/** One or two fingers on the target's plane. */
interface Grip {
  ids: string;
  x: number;
  z: number;
  /** Between two fingers: 0 for one. */
  span: number;
  angle: number;
}

/** A finger wanders by less than this many CSS pixels in a tap. */
const TAP_SLOP = 8;

/**
 * Moves a figure on a target's plane. One finger drags it, and two also pinch and turn it about its
 * own origin. Fingers are measured on the plane, so that the figure keeps up with them at any slant.
 */
export class Gestures extends Emitter<{ change: Gestures }> {
  /** In the target's space. A page may set these three. */
  position: Vector = [0, 0, 0];
  scale = 1;
  /** Radians about y: anticlockwise, seen from the front of the target. */
  yaw = 0;

  private readonly options: Required<GestureOptions>;
  private readonly pointers: Pointers;
  private readonly ending = new AbortController();
  /** The fingers and the figure when the fingers last changed. */
  private start: { grip: Grip; position: Vector; scale: number } | undefined;
  private angle = 0;
  /** Whether the touch that is down, or was last, is more than a tap. */
  private isGesture = false;

  constructor(
    private readonly session: Session,
    private readonly target: Target,
    options: GestureOptions = {},
  ) {
    super();
    if (target.diameter) throw invalid("gestures need a flat target; for a label, use Pointers");
    const { drag = true, pinch = true, turn = true, minScale = 0.25, maxScale = 4 } = options;
    const { reach = Math.max(target.width, target.height) } = options;
    if (!(minScale > 0 && minScale <= maxScale)) {
      throw invalid(`minScale is ${minScale}, and must be above 0 and at most maxScale`);
    }
    if (!(reach >= 0)) throw invalid(`reach is ${reach}, and must be 0 or more`);
    this.options = { drag, pinch, turn, minScale, maxScale, reach };
    this.pointers = new Pointers(session);
    this.pointers.on("change", () => this.update());
    const { signal } = this.ending;
    // The picture can move under a finger that is still.
    signal.addEventListener(
      "abort",
      session.on("frame", () => this.update()),
    );
    // A mouse clicks at the end of any drag, which must not be a tap too.
    const swallow = (event: Event) => this.isGesture && event.stopImmediatePropagation();
    session.element.addEventListener("click", swallow, { capture: true, signal });
  }

  /** From the figure's space to the target's, column-major. */
  get matrix(): number[] {
    const { position, scale, yaw } = this;
    const [c, s] = [scale * Math.cos(yaw), scale * Math.sin(yaw)];
    return [c, 0, -s, 0, 0, scale, 0, 0, s, 0, c, 0, ...position, 1];
  }

  stop(): void {
    this.pointers.stop();
    this.ending.abort();
  }

  private update(): void {
    const { width, height } = this.session.size;
    const all = this.pointers.read();
    const down = all.filter(({ phase }) => phase !== "ended" && phase !== "canceled");
    if (down.length === 1 && down[0].phase === "began") this.isGesture = false;
    const hasLeft = ({ position: [x, y], initialPosition: [fromX, fromY] }: Pointer) =>
      Math.hypot((x - fromX) * width, (y - fromY) * height) / 2 > TAP_SLOP;
    this.isGesture ||= down.length > 1 || down.some(hasLeft);

    const grip = this.gripOf(down.slice(0, 2));
    if (!grip) return void (this.start = undefined);
    if (grip.ids !== this.start?.grip.ids) {
      this.start = { grip, position: [...this.position], scale: this.scale };
    } else if (this.isGesture) {
      this.follow(grip, this.start);
    }
    this.angle = grip.angle;
  }

  /** Nothing while the target is lost, or a finger is above its horizon. */
  private gripOf(fingers: Pointer[]): Grip | undefined {
    const points = fingers.map((finger) => this.target.hit(this.session.ray(finger))?.point);
    const [a, b] = [points.at(0), points.at(-1)];
    if (!a || !b) return undefined;
    const [across, down] = [b[0] - a[0], b[2] - a[2]];
    return {
      ids: fingers.map(({ id }) => id).join(),
      x: a[0] + across / 2,
      z: a[2] + down / 2,
      span: Math.hypot(across, down),
      angle: Math.atan2(-down, across),
    };
  }

  private follow(grip: Grip, start: NonNullable<Gestures["start"]>): void {
    const { drag, pinch, turn, minScale, maxScale, reach } = this.options;
    const before = String(this.matrix);
    if (drag) {
      const x = start.position[0] + grip.x - start.grip.x;
      const z = start.position[2] + grip.z - start.grip.z;
      const within = Math.hypot(x, z) > reach ? reach / Math.hypot(x, z) : 1;
      this.position = [x * within, start.position[1], z * within];
    }
    if (grip.span > 0 && start.grip.span > 0) {
      const scale = (start.scale * grip.span) / start.grip.span;
      if (pinch) this.scale = Math.min(Math.max(scale, minScale), maxScale);
      const step = grip.angle - this.angle;
      if (turn) this.yaw += Math.atan2(Math.sin(step), Math.cos(step));
    }
    if (String(this.matrix) !== before) this.emit("change", this);
  }
}
