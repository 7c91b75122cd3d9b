import type { Settings } from "../document/settings.js";
import { box, type Child, download, element, setText } from "./dom.js";
import { status } from "./status.js";
import { inPageTerms } from "./wording.js";

export function section(title: string, children: Child[], open = true): HTMLElement {
  return element("details", { open }, element("summary", {}, title), box("stack", ...children));
}

export function hint(text = ""): HTMLElement {
  return element("p", { className: "hint" }, text);
}

/** What was assumed about a file. Several are folded, but for those on what is not drawn. */
export function notesOf(notes: readonly string[]): HTMLElement[] {
  const hints = [...new Set(notes)].map((note) => hint(inPageTerms(note)));
  const missing = hints
    .filter(({ textContent }) => /texture|meshes cannot be read/.test(textContent ?? ""))
    .slice(0, 2);
  const others = hints.filter((one) => !missing.includes(one));
  if (others.length < 2) return hints;
  const summary = element("summary", {}, `${others.length} notes`);
  return [...missing, element("details", { className: "notes" }, summary, ...others)];
}

export function button(text: string, act: () => unknown, className = ""): HTMLButtonElement {
  const made = element("button", { className }, text);
  made.onclick = ({ detail: clicks }) => {
    // Or Space, which is for jumping, would press it again.
    if (clicks > 0) made.blur();
    void status.attempt(act);
  };
  return made;
}

/** `make` must work from the document, and not from what a page last showed. */
export function saveButton(
  text: string,
  make: () => Promise<[name: string, content: BlobPart]>,
  className = "",
): HTMLButtonElement {
  const save = async () => {
    // A field is taken when it is left, which a tap on a button does not do in every browser.
    const { activeElement } = document;
    if (activeElement instanceof HTMLInputElement) activeElement.blur();
    const refused = document.querySelector<HTMLElement>("input[aria-invalid]");
    if (refused) throw new Error(refused.title);
    download(...(await make()));
  };
  const refuse = (error: Error) => status.fail(`Nothing was saved. ${error.message}`);
  return button(text, () => save().catch(refuse), className);
}

export function field(label: string, ...inputs: Child[]): HTMLElement {
  return element("label", { className: "field" }, element("span", {}, label), ...inputs);
}

/** A name, or a value and its label. */
export type Option = string | readonly [value: string, label: string];

export function choices(
  label: string,
  options: readonly Option[],
  value: string,
  change: (value: string) => unknown,
): HTMLSelectElement {
  const pairs = options.map((one) => (typeof one === "string" ? [one, one || "none"] : one));
  // Such as one from a file or a link.
  if (pairs.every(([own]) => own !== value)) pairs.push([value, value]);
  const list = element("select", { ariaLabel: label });
  list.append(...pairs.map(([own, text]) => element("option", { value: own }, text)));
  list.value = value;
  list.onchange = () => void status.attempt(() => change(list.value));
  return list;
}

export function select(...parts: Parameters<typeof choices>): HTMLElement {
  return field(parts[0], choices(...parts));
}

/** Controls for one page's settings. Each calls `then` once it has changed its own. */
export class SettingControls {
  constructor(
    private readonly settings: Settings,
    private readonly then: () => unknown = () => {},
  ) {}

  /** Without a setting it shows `usual`. */
  select(label: string, key: string, options: readonly Option[], usual = ""): HTMLElement {
    return select(label, options, this.settings.text(key) ?? usual, (value) =>
      this.set(key, value),
    );
  }

  toggle(label: string, key: string, usual = false): HTMLElement {
    const input = element("input", { type: "checkbox", checked: this.settings.flag(key, usual) });
    input.ariaLabel = label;
    input.onchange = () =>
      void status.attempt(() => this.set(key, input.checked === usual ? undefined : input.checked));
    return field(label, input);
  }

  text(label: string, key: string, placeholder: string): HTMLElement {
    const value = this.settings.text(key) ?? "";
    const input = element("input", { type: "text", value, placeholder, ariaLabel: label });
    input.onchange = () => void status.attempt(() => this.set(key, input.value.trim()));
    return field(label, input);
  }

  private set(key: string, value: string | boolean | undefined): unknown {
    this.settings.set(key, value);
    return this.then();
  }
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

  /** Those that are not given are unknown. */
  show(...texts: (string | undefined)[]): void {
    this.outputs.forEach((output, i) => setText(output, texts[i] ?? "–"));
  }
}

/** A name, a bar as long as its fraction of the room, and a figure. */
export function bar(name: string, fraction: number, figure: string, className = ""): HTMLElement {
  const length = box(`bar ${className}`);
  length.style.width = `${100 * Math.min(fraction, 1)}%`;
  return box("field measured", element("span", {}, name), length, element("span", {}, figure));
}

/** The first cell of each row names it. */
export function table(label: string, headings: string[], rows: Child[][]): HTMLTableElement {
  const heading = (text: string) => element("th", { scope: "col" }, text);
  const row = ([name, ...cells]: Child[]) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, name),
      ...cells.map((cell) => element("td", {}, cell)),
    );
  return element(
    "table",
    { ariaLabel: label },
    element("thead", {}, element("tr", {}, ...headings.map(heading))),
    element("tbody", {}, ...rows.map(row)),
  );
}

/** What each colour of style.css stands for. */
export function legend(...entries: [colour: string, meaning: string][]): HTMLElement[] {
  return entries.map(([colour, meaning]) => {
    const swatch = element("i");
    swatch.style.background = `var(--${colour})`;
    return element("span", { className: "key" }, swatch, meaning);
  });
}
