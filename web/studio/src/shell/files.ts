// The ways in which files come to the page. An element's `data-takes` says what they are for.

import { type Dropped, droppedIn, picked } from "../document/dropped.js";
import type { Intent } from "../document/opening.js";
import { element, setText } from "./dom.js";

const PROMPTS: Record<Intent | "any", string> = {
  any: "Drop files or a folder. Nothing leaves this computer.",
  rig: "Drop a character or a robot to put the clips on it.",
  picture: "Drop a picture to track.",
};

const zoneOf = ({ target }: Event) => (target as Element).closest?.<HTMLElement>("[data-takes]");
const intentOf = (event: Event) => zoneOf(event)?.dataset.takes as Intent | undefined;

/** A button that picks files for one purpose, and takes a drop for the same. */
export function filePicker(text: string, intent: Intent): HTMLElement {
  const accept = intent === "picture" ? "image/*" : "";
  const input = element("input", { type: "file", multiple: intent === "rig", accept });
  const picker = element("label", { className: "button" }, text, input);
  picker.dataset.takes = intent;
  return picker;
}

export function onFiles(
  veil: HTMLElement,
  take: (dropped: Promise<Dropped>, intent: Intent | undefined) => void,
): void {
  addEventListener("change", (event) => {
    const input = event.target as HTMLInputElement;
    if (!input.files?.length) return;
    take(Promise.resolve(picked(input.files)), intentOf(event));
    input.value = "";
  });
  const hasFiles = ({ dataTransfer }: DragEvent) => !!dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    veil.hidden = false;
    setText(veil, PROMPTS[intentOf(event) ?? "any"]);
  });
  addEventListener("dragleave", (event) => (veil.hidden ||= !event.relatedTarget));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer || !hasFiles(event)) return;
    event.preventDefault();
    veil.hidden = true;
    take(droppedIn(event.dataTransfer), intentOf(event));
  });
}
