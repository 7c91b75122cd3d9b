// Shows the page that the address names, and hands it the files that are opened.

import { byId } from "./shell/dom.js";
import { type Document, documentOf, onDrop, servedDocument } from "./shell/documents.js";
import type { Mount, Page } from "./shell/page.js";
import { UrlState } from "./shell/state.js";
import { Status } from "./shell/status.js";

const PAGES: Record<string, () => Promise<{ mount: Mount }>> = {
  clips: () => import("./pages/clips/index.js"),
  robot: () => import("./pages/robot/index.js"),
  crowd: () => import("./pages/crowd/index.js"),
  ar: () => import("./pages/ar/index.js"),
};

const status = new Status(byId("status"));
const boxes = { stage: byId("stage"), panel: byId("panel"), dock: byId("dock") };
/** What was last opened of each kind, so that it is still there after a visit to another page. */
const documents = new Map<string, Document>();
let shown: Page | undefined;
let queue = Promise.resolve();

function inTurn(work: () => Promise<void>): void {
  queue = queue.then(work).catch((error: unknown) => status.fail(error));
}

const homeOf = ({ kind }: Document): string => (kind === "clips" ? "clips" : "robot");

async function show(): Promise<void> {
  const asked = location.hash.slice(1).split("?")[0];
  const name = Object.hasOwn(PAGES, asked) ? asked : "clips";
  const { mount } = await PAGES[name]();
  shown?.close();
  shown = undefined;
  status.clear();
  for (const box of Object.values(boxes)) box.replaceChildren();
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  }
  shown = await mount({ ...boxes, status, state: new UrlState(name), last: documents.get(name) });
  document.body.dataset.page = name;
}

async function open(opened: Document): Promise<void> {
  status.clear();
  if (!shown?.takes?.includes(opened.kind)) {
    history.pushState(null, "", `#${homeOf(opened)}`);
    await show();
  }
  await shown?.open?.(opened);
  documents.set(homeOf(opened), opened);
}

function openFiles(files: File[]): void {
  inTurn(async () => open(await documentOf(files)));
}

const picker = byId("file") as HTMLInputElement;
picker.addEventListener("change", () => {
  if (picker.files?.length) openFiles([...picker.files]);
  picker.value = "";
});
onDrop(byId("drop"), openFiles);
addEventListener("hashchange", () => inTurn(show));
addEventListener("unhandledrejection", (event) => status.fail(event.reason));
addEventListener("error", (event) => status.fail(event.error ?? event.message));

inTurn(async () => {
  const served = await servedDocument();
  if (served) documents.set(homeOf(served), served);
  if (served && !location.hash) history.replaceState(null, "", `#${homeOf(served)}`);
  await show();
});
