// Shows the page that the address names, and opens what is dropped.

import { goTo, readAddress } from "./document/address.js";
import { doc, type PageName } from "./document/document.js";
import { bytesOf, type Dropped } from "./document/dropped.js";
import { coalesced } from "./document/memo.js";
import { type Intent, openFiles, openServedFile } from "./document/opening.js";
import { byId } from "./shell/dom.js";
import { onFiles } from "./shell/files.js";
import type { Mount } from "./shell/page.js";
import { status } from "./shell/status.js";

const MOUNTS: Record<PageName, () => Promise<{ mount: Mount }>> = {
  clips: () => import("./pages/clips/index.js"),
  character: () => import("./pages/character/index.js"),
  robot: () => import("./pages/robot/index.js"),
  crowd: () => import("./pages/crowd/index.js"),
  ar: () => import("./pages/ar/index.js"),
};

const boxes = { stage: byId("stage"), panel: byId("panel"), dock: byId("dock") };
const links = document.querySelectorAll<HTMLAnchorElement>("nav a");
let shown: { name: PageName; leaving: AbortController; refresh(): void } | undefined;
let queue = Promise.resolve();

function inTurn(work: () => Promise<void>): void {
  queue = queue.then(work).catch((error: unknown) => status.fail(error));
}

async function show(name: PageName): Promise<void> {
  shown?.leaving.abort();
  shown = undefined;
  const { mount } = await MOUNTS[name]();
  for (const box of Object.values(boxes)) box.replaceChildren();
  for (const link of links) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  document.body.dataset.page = name;

  const leaving = new AbortController();
  const { signal } = leaving;
  const catchUp = coalesced(async () => (signal.aborted ? undefined : present()));
  const follow = () =>
    status.busy(catchUp()).catch((error: unknown) => signal.aborted || status.fail(error));
  const refresh = () => {
    status.clear();
    void follow();
  };
  const present = mount({ ...boxes, signal, refresh });
  shown = { name, leaving, refresh };
  void follow();
}

function open(dropped: Promise<Dropped>, intent: Intent | undefined): void {
  inTurn(async () => {
    status.clear();
    const homes = await status.busy(openFiles(await bytesOf(await dropped), intent));
    if (shown && homes.includes(shown.name)) return shown.refresh();
    goTo(homes[0]);
    await show(homes[0]);
  });
}

async function startOver(): Promise<void> {
  status.clear();
  await doc.clear();
  await show(shown?.name ?? "clips");
}

for (const link of links) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const name = link.hash.slice(1) as PageName;
    inTurn(async () => {
      if (name === shown?.name) return;
      status.clear();
      goTo(name);
      await show(name);
    });
  });
}
onFiles(byId("drop"), open);
byId("menu").addEventListener("click", ({ currentTarget }) =>
  (currentTarget as HTMLElement).hidePopover(),
);
byId("start-over").addEventListener("click", () => {
  if (confirm("Close your files, and forget all settings?")) inTurn(startOver);
});
addEventListener("hashchange", () => {
  status.clear();
  inTurn(() => show(readAddress()));
});
addEventListener("unhandledrejection", (event) => status.fail(event.reason));
addEventListener("error", (event) => status.fail(event.error ?? event.message));

inTurn(async () => {
  const tell = (error: unknown) => void status.fail(error);
  await doc.load().catch(tell);
  const homes = await status.busy(openServedFile()).catch(tell);
  await show(readAddress(homes?.[0]));
});
