// The address is a view of the document: the page that is shown, and that page's settings.

import { doc, type PageName, PAGES } from "./document.js";

/** Browsers refuse more than a few changes of address a second. */
const PAUSE_MS = 350;
/** Marks an entry of the history that was written here, and may be older than the document. */
const OWN = "tarsus-studio";

/** None until the address has been read. */
let page: PageName | undefined;
let pause: number | undefined;
let isStale = false;

/** The subject of the Robot page's settings. A file may be called as a preset is. */
export function robotSubject(
  setting: (key: string) => string | null | undefined,
): string | undefined {
  const file = setting("file") ?? (setting("design") ? "linked robot" : undefined);
  return file ? `file:${file}` : (setting("preset") ?? undefined);
}

function addressOf(name: PageName): string {
  const shown = doc.settings[name].entries.filter(([key]) => !key.startsWith("_"));
  const query = String(new URLSearchParams(shown));
  return `#${name}${query && "?"}${query}`;
}

function publish(): void {
  isStale = pause !== undefined;
  // An address that has just been entered must be read first.
  if (isStale || !page || history.state !== OWN || location.hash === addressOf(page)) return;
  history.replaceState(OWN, "", addressOf(page));
  pause = window.setTimeout(() => {
    pause = undefined;
    if (isStale) publish();
  }, PAUSE_MS);
}

function takeSettings(name: PageName, given: URLSearchParams): void {
  const settings = doc.settings[name];
  const robot = name === "robot" && robotSubject((key) => given.get(key));
  if (robot) settings.turnTo(robot);
  settings.reset(robot ? /^(?!_)/ : /^(?!_|preset$|design$|file$|read\.)/);
  for (const [key, value] of given) settings.set(key, value);
}

/** The page that the address names. The settings of a link, or of one that was typed, are taken. */
export function readAddress(otherwise: PageName = "clips"): PageName {
  const [, name, query] = /^#?([^?]*)\??(.*)/s.exec(location.hash) ?? [];
  page = PAGES.find((known) => known === name) ?? otherwise;
  if (query && history.state !== OWN) takeSettings(page, new URLSearchParams(query));
  history.replaceState(OWN, "", addressOf(page));
  return page;
}

export function goTo(name: PageName): void {
  if (name !== page) history.pushState(OWN, "", addressOf((page = name)));
}

doc.addEventListener("change", publish);
