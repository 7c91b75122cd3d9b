import { box, element } from "./dom.js";

/** Fractions from -1 to 1. */
export interface Push {
  /** W and S, the arrows, or a stick. */
  ahead: number;
  /** A and D, the arrows, or a stick. */
  left: number;
  /** Q and E, to the left. */
  aside: number;
}

const KEYS: Record<string, Partial<Push> | undefined> = {
  KeyW: { ahead: 1 },
  KeyS: { ahead: -1 },
  KeyA: { left: 1 },
  KeyD: { left: -1 },
  KeyQ: { aside: 1 },
  KeyE: { aside: -1 },
  ArrowUp: { ahead: 1 },
  ArrowDown: { ahead: -1 },
  ArrowLeft: { left: 1 },
  ArrowRight: { left: -1 },
};
const DEAD_ZONE = 0.15;

interface Options {
  /** Which of a gamepad's axes gives each part. */
  axes: Partial<Record<keyof Push, number>>;
  /** For Space, a gamepad's first button, or the button on the screen. */
  act?: () => void;
}

/** Whether a control needs the key more. A list would take a letter as the start of a choice. */
function isForControl({ target, code }: KeyboardEvent): boolean {
  const is = (selector: string) => target instanceof Element && target.matches(selector);
  if (is("textarea, [type=text]")) return true;
  if (code === "Space") return is("button, input, select, summary");
  if (code.startsWith("Arrow")) return is("#panel *, #dock *");
  return code === "KeyE" && is("[type=number]");
}

/** The keyboard, any gamepad, and a stick on a touch screen. */
export class Steering {
  /** Lay it over the view. */
  readonly touchControls = box("touch");
  private readonly held = new Set<string>();
  private touched: Partial<Push> | undefined;
  private isShifted = false;
  private wasActing = false;

  constructor(
    private readonly view: HTMLElement,
    signal: AbortSignal,
    private readonly options: Options,
  ) {
    addEventListener("keydown", (event) => this.press(event), { signal });
    addEventListener("keyup", (event) => this.release(event), { signal });
    addEventListener("blur", () => this.held.clear(), { signal });
    this.touchControls.append(this.stick());
    const { act } = options;
    if (act) this.touchControls.append(element("button", { onpointerdown: act }, "Jump"));
  }

  /** Whether keys steer without Shift. They cannot be pushed part of the way, as a stick can. */
  get isGentle(): boolean {
    return this.held.size > 0 && !this.isShifted;
  }

  /** Call it in every frame. Nothing while no one steers. */
  read(): Push | undefined {
    // A page that is not on HTTPS has no gamepads.
    const found = (navigator.getGamepads as Navigator["getGamepads"] | undefined)?.call(navigator);
    const pads = (found ?? []).filter((pad) => pad !== null);
    const isActing = pads.some(({ buttons }) => buttons[0]?.pressed);
    if (isActing && !this.wasActing) this.options.act?.();
    this.wasActing = isActing;

    const sticks = pads.map(({ axes }): Partial<Push> => {
      const parts = Object.entries(this.options.axes);
      return Object.fromEntries(parts.map(([part, axis]) => [part, -(axes[axis] ?? 0)]));
    });
    const pushes = [...[...this.held].map((code) => KEYS[code]), ...sticks, this.touched].filter(
      (push) => Math.hypot(...Object.values(push ?? {})) > DEAD_ZONE,
    );
    if (pushes.length === 0) return undefined;
    const sum = (part: keyof Push) => {
      const total = pushes.reduce((all, push) => all + (push?.[part] ?? 0), 0);
      return Math.max(-1, Math.min(total, 1));
    };
    return { ahead: sum("ahead"), left: sum("left"), aside: sum("aside") };
  }

  private press(event: KeyboardEvent): void {
    const { code, ctrlKey, metaKey, altKey, shiftKey, repeat } = event;
    this.isShifted = shiftKey;
    const act = code === "Space" && this.options.act;
    if (!(KEYS[code] || act) || ctrlKey || metaKey || altKey || isForControl(event)) return;
    event.preventDefault();
    // Or Space would press the button that was last clicked.
    this.view.focus({ preventScroll: true });
    if (!act) this.held.add(code);
    else if (!repeat) act();
  }

  private release({ code, shiftKey }: KeyboardEvent): void {
    this.isShifted = shiftKey;
    this.held.delete(code);
  }

  private stick(): HTMLElement {
    const knob = box("knob");
    const pad = Object.assign(box("stick", knob), { role: "img", ariaLabel: "Steering stick" });
    const push = (x: number, y: number) => {
      const length = Math.max(Math.hypot(x, y), 1);
      this.touched = { ahead: -y / length, left: -x / length };
      knob.style.translate = `${(60 * x) / length}% ${(60 * y) / length}%`;
    };
    pad.onpointerdown = pad.onpointermove = ({ buttons, pointerId, clientX, clientY }) => {
      if (buttons === 0) return;
      pad.setPointerCapture(pointerId);
      const { left, top, width } = pad.getBoundingClientRect();
      push((2 * (clientX - left)) / width - 1, (2 * (clientY - top)) / width - 1);
    };
    pad.onlostpointercapture = () => push(0, 0);
    return pad;
  }
}
