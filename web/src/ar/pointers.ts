import { Emitter } from "./events.js";
import type { Session } from "./session.js";
import type { Point } from "./tracker.js";

/**
 * A finger, a pen or a mouse with its main button down. Positions go from -1 to 1 across the box
 * as the visitor sees it, y up. `session.ray` and `session.pick` take a pointer.
 */
export interface Pointer {
  /** No other pointer of these `Pointers` has it, before or after. */
  id: number;
  /** What it did since the last `read`. Each is read as `began` once, and as over once. */
  phase: "began" | "moved" | "stationary" | "ended" | "canceled";
  /** Such as "touch", "mouse" or "pen". */
  kind: string;
  /** Whether it came down with no other of its kind. */
  isPrimary: boolean;
  position: Point;
  initialPosition: Point;
  /** Since the last `read`. */
  deltaPosition: Point;
  /** In those units a second, over the last tenth of a second. */
  velocity: Point;
  /** The seconds since it came down. */
  duration: number;
  /** The length of its path. */
  totalDistance: number;
  clientX: number;
  clientY: number;
}

interface Sample {
  time: number;
  position: Point;
  clientX: number;
  clientY: number;
}

interface Contact {
  id: number;
  down: PointerEvent;
  first: Sample;
  /** From the last one that is older than the velocity's window. */
  recent: Sample[];
  totalDistance: number;
  /** Its position at the last `read`. */
  wasAt?: Point;
  end?: "ended" | "canceled";
}

const VELOCITY_SECONDS = 0.1;
/** So that a page which stops reading does not fill its memory. */
const MOST_CONTACTS = 64;

const minus = (a: Point, b: Point): Point => [a[0] - b[0], a[1] - b[1]];

function velocityOf({ recent }: Contact, now: number): Point {
  const from = Math.max(now - VELOCITY_SECONDS, recent[0].time);
  const next = recent.findIndex(({ time }) => time > from);
  if (next < 0) return [0, 0];
  const [before, after, last] = [recent[next - 1], recent[next], recent[recent.length - 1]];
  // A pointer at rest has no events, so after a long gap it has only just begun to move.
  const fraction = (after.time - from) / Math.min(after.time - before.time, VELOCITY_SECONDS);
  const step = minus(after.position, before.position);
  return minus(last.position, after.position).map(
    (rest, axis) => (rest + Math.min(fraction, 1) * step[axis]) / (now - from),
  ) as Point;
}

/** Follows every pointer that comes down in a session's box. Touches there no longer scroll. */
export class Pointers extends Emitter<{ change: Pointers }> {
  private readonly ending = new AbortController();
  private contacts: Contact[] = [];
  private nextId = 0;

  constructor(private readonly session: Session) {
    super();
    const { signal } = this.ending;
    const { element } = session;
    element.style.touchAction = element.style.userSelect = element.style.webkitUserSelect = "none";
    element.addEventListener("pointerdown", (event) => this.begin(event), { signal });
    // On the window, since capturing a pointer would take its events from the engine's canvas.
    const options = { signal, capture: true };
    addEventListener("pointermove", (event) => this.move(event), options);
    addEventListener("pointerup", (event) => this.move(event, "ended"), options);
    addEventListener("pointercancel", (event) => this.cancel(event.pointerId), options);
    addEventListener("blur", () => this.cancel(), { signal });
    document.addEventListener("visibilitychange", () => this.cancel(), { signal });
    session.signal.addEventListener("abort", () => this.stop(), { signal });
    if (session.signal.aborted) this.stop();
  }

  /** The pointers in the order that they came down. Call it once in each frame that you draw. */
  read(): Pointer[] {
    const pointers = this.contacts.map((contact): Pointer => {
      const { id, down, first, recent, totalDistance, wasAt, end } = contact;
      const { time, ...place } = recent[recent.length - 1];
      const now = end ? time : Math.max(performance.now() / 1000, time);
      const deltaPosition = minus(place.position, wasAt ?? first.position);
      contact.wasAt = place.position;
      return {
        id,
        phase: wasAt ? (end ?? (deltaPosition.some(Boolean) ? "moved" : "stationary")) : "began",
        kind: down.pointerType,
        isPrimary: down.isPrimary,
        ...place,
        position: [...place.position],
        initialPosition: [...first.position],
        deltaPosition,
        velocity: velocityOf(contact, now),
        duration: now - first.time,
        totalDistance,
      };
    });
    this.contacts = this.contacts.filter(({ end }, i) => pointers[i].phase !== end);
    return pointers;
  }

  /** Cancels those that are down, and follows no more. The session's end does so too. */
  stop(): void {
    this.ending.abort();
    this.cancel();
  }

  private sample({ clientX, clientY, timeStamp }: PointerEvent): Sample {
    const { left, top, width, height } = this.session.element.getBoundingClientRect();
    const position: Point = [
      (2 * (clientX - left)) / width - 1,
      1 - (2 * (clientY - top)) / height,
    ];
    return { time: timeStamp / 1000, position, clientX, clientY };
  }

  private begin(down: PointerEvent): void {
    if (down.button !== 0) return;
    this.cancel(down.pointerId);
    const first = this.sample(down);
    this.contacts.push({ id: this.nextId++, down, first, recent: [first], totalDistance: 0 });
    if (this.contacts.length > MOST_CONTACTS) {
      this.contacts = this.contacts.filter(({ end }, i) => !end || i > MOST_CONTACTS / 2);
    }
    this.emit("change", this);
  }

  private move(event: PointerEvent, end?: "ended"): void {
    const contact = this.contacts.find((c) => !c.end && c.down.pointerId === event.pointerId);
    if (!contact) return;
    const { recent } = contact;
    const sample = this.sample(event);
    const last = recent[recent.length - 1];
    contact.totalDistance += Math.hypot(...minus(sample.position, last.position));
    recent.push(sample);
    while (recent[1].time < sample.time - VELOCITY_SECONDS) recent.shift();
    // A mouse has no pointerup while another of its buttons is down.
    if (end || (event.pointerType === "mouse" && !(event.buttons & 1))) contact.end = "ended";
    this.emit("change", this);
  }

  private cancel(pointerId?: number): void {
    for (const contact of this.contacts) {
      if (contact.end || contact.down.pointerId !== (pointerId ?? contact.down.pointerId)) continue;
      contact.end = "canceled";
      const last = contact.recent[contact.recent.length - 1];
      contact.recent = [{ ...last, time: performance.now() / 1000 }];
      this.emit("change", this);
    }
  }
}
