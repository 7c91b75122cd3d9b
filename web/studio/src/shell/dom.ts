export type Child = Node | string;

/** Strings become text and never markup, so a name from a user's file is safe anywhere. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function box(className: string, ...children: Child[]): HTMLDivElement {
  return element("div", { className }, ...children);
}

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** One of the colours in style.css. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Leaves an element alone if its text is the same, as it is in most frames. */
export function setText(target: Node, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

export function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Replaces an element's children, and keeps the keyboard and the scrolling where they were. */
export function refill(parent: HTMLElement, ...children: Child[]): void {
  const all = (selector: string) => [...parent.querySelectorAll<HTMLElement>(selector)];
  const stops = "button, input, select, summary";
  const focused = all(stops).indexOf(document.activeElement as HTMLElement);
  const scrolled = all(".scrolling").map(({ scrollTop }) => scrollTop);
  parent.replaceChildren(...children);
  all(".scrolling").forEach((list, i) => (list.scrollTop = scrolled[i] ?? 0));
  all(stops)[focused]?.focus({ preventScroll: true });
}

/** A box of controls that is built again only when what it is made from changes. */
export class Part {
  readonly element = box("stack");
  private inputs: unknown[] | undefined;

  show(inputs: unknown[], build: () => Child[]): void {
    if (this.inputs?.length === inputs.length && inputs.every((one, i) => one === this.inputs?.[i]))
      return;
    this.inputs = inputs;
    refill(this.element, ...build());
  }
}
