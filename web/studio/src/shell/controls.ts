import { box, type Child, element, setText } from "./dom.js";

export function section(title: string, children: Child[], open = true): HTMLElement {
  return element("details", { open }, element("summary", {}, title), box("stack", ...children));
}

export function hint(text = ""): HTMLElement {
  return element("p", { className: "hint" }, text);
}

export function button(text: string, act: () => unknown, className = ""): HTMLButtonElement {
  return element("button", { className, onclick: act }, text);
}

function field(label: string, ...inputs: Child[]): HTMLElement {
  const name = element("span", { title: label }, label);
  return element("label", { className: "field" }, name, ...inputs);
}

export interface Range {
  min: number;
  max: number;
  step?: number;
  unit?: string;
  /** For a range of several powers of ten. Values then keep two digits. */
  logarithmic?: boolean;
}

/** A slider beside a field for typing the number. */
export function slider(
  label: string,
  { min, max, step = 1, unit = "", logarithmic = false }: Range,
  value: number,
  change: (value: number) => void,
): HTMLElement {
  const place = logarithmic ? Math.log10 : (number: number) => number;
  const track = element("input", { type: "range", ariaLabel: label });
  const typed = element("input", { type: "number", step: "any", ariaLabel: `${label}, typed` });
  Object.assign(track, { min: place(min), max: place(max), step: logarithmic ? "any" : step });
  const show = (next: number): number => {
    value = Math.min(Math.max(Number.isFinite(next) ? next : value, min), max);
    track.valueAsNumber = place(value);
    typed.valueAsNumber = Number(value.toFixed(4));
    return value;
  };
  track.oninput = () => {
    const at = track.valueAsNumber;
    change(show(logarithmic ? Number((10 ** at).toPrecision(2)) : at));
  };
  typed.onchange = () => change(show(typed.valueAsNumber));
  show(value);
  const unitText = element("span", { className: "unit" }, unit);
  return field(label, track, element("span", {}, typed, unitText));
}

export function choices(
  names: readonly string[],
  value: string,
  change: (name: string) => void,
): HTMLSelectElement {
  const options = names.map((name) => element("option", { value: name }, name || "none"));
  const list = element("select", { onchange: () => change(list.value) }, ...options);
  list.value = value;
  return list;
}

export function select(label: string, ...rest: Parameters<typeof choices>): HTMLElement {
  return field(label, Object.assign(choices(...rest), { ariaLabel: label }));
}

export function toggle(
  label: string,
  checked: boolean,
  change: (on: boolean) => void,
): HTMLElement {
  const input = element("input", { type: "checkbox", checked });
  input.onchange = () => change(input.checked);
  return field(label, input);
}

export function filePicker(text: string, pick: (files: File[]) => void): HTMLElement {
  const input = element("input", { type: "file", multiple: true });
  input.onchange = () => {
    if (input.files?.length) pick([...input.files]);
    input.value = "";
  };
  return element("label", { className: "button" }, text, input);
}

/** A row of large numbers, each over its caption. */
export class Figures {
  readonly element = box("figures");
  private readonly outputs: HTMLOutputElement[];

  constructor(...captions: string[]) {
    this.outputs = captions.map((caption) => {
      const output = element("output", { ariaLabel: caption, ariaLive: "off" }, "–");
      this.element.append(box("", output, caption));
      return output;
    });
  }

  show(...texts: string[]): void {
    texts.forEach((text, i) => setText(this.outputs[i], text));
  }
}

/** A name, a bar as long as its fraction of the room, and a figure. */
export function bar(name: string, fraction: number, figure: string, className = ""): HTMLElement {
  const length = box(`bar ${className}`);
  length.style.width = `${100 * Math.min(fraction, 1)}%`;
  return box("field", element("span", { title: name }, name), length, element("span", {}, figure));
}
