/** For each key: ahead, to the left, and turning left. */
const KEYS: Record<string, readonly number[] | undefined> = {
  KeyW: [1, 0, 0],
  KeyS: [-1, 0, 0],
  KeyQ: [0, 1, 0],
  KeyE: [0, -1, 0],
  KeyA: [0, 0, 1],
  KeyD: [0, 0, -1],
  ArrowUp: [1, 0, 0],
  ArrowDown: [-1, 0, 0],
  ArrowLeft: [0, 0, 1],
  ArrowRight: [0, 0, -1],
};
const DEAD_ZONE = 0.15;

/** The keyboard and any gamepad. */
export class Steering {
  private readonly held = new Set<string>();
  private readonly listening = new AbortController();

  constructor() {
    const options = { signal: this.listening.signal };
    addEventListener("keydown", (event) => this.press(event), options);
    addEventListener("keyup", ({ code }) => this.held.delete(code), options);
    addEventListener("blur", () => this.held.clear(), options);
  }

  /** Three fractions from -1 to 1, or nothing while no one steers. */
  read(): number[] | undefined {
    // A page that is not on HTTPS has no gamepads.
    const pads = (navigator.getGamepads as Navigator["getGamepads"] | undefined)?.call(navigator);
    const sticks = (pads ?? []).map((pad) => [1, 0, 2].map((axis) => -(pad?.axes[axis] ?? 0)));
    const pushes = [...[...this.held].map((code) => KEYS[code] ?? []), ...sticks].filter((push) =>
      push.some((fraction) => Math.abs(fraction) > DEAD_ZONE),
    );
    if (pushes.length === 0) return undefined;
    const sum = (axis: number) => pushes.reduce((all, push) => all + push[axis], 0);
    return [0, 1, 2].map((axis) => Math.max(-1, Math.min(sum(axis), 1)));
  }

  close(): void {
    this.listening.abort();
  }

  private press(event: KeyboardEvent): void {
    const isInField = (event.target as Element).matches("input, select");
    const isForField =
      isInField &&
      (event.code.startsWith("Arrow") || !(event.target as Element).matches("[type=range]"));
    if (!KEYS[event.code] || isForField || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.held.add(event.code);
  }
}
