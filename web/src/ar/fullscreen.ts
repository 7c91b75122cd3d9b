// An iPhone gives only videos the full screen, and a frame may be denied it. There the container
// covers the window instead.

import { invalid } from "../error.js";
import type { Session } from "./session.js";

/** How to leave, for each session that has entered. */
const exits = new WeakMap<Session, AbortController>();

/** It also undoes what a browser gives a popover. */
const COVER = `;position:fixed;inset:0;z-index:2147483647;width:100%;height:100%;max-width:none;
  max-height:none;margin:0;border:0;padding:0;box-sizing:border-box;transform:none;`;

/**
 * Gives the session's container the screen, with whatever else is in it, until `exitFullscreen`,
 * the Escape key or the session's end. Call it from a click or a tap.
 */
export async function enterFullscreen(session: Session): Promise<void> {
  const container = session.element.parentElement;
  if (!container) throw invalid("the session has stopped");
  if (isFullscreen(session)) return;
  const exit = new AbortController();
  const { signal } = exit;
  exits.set(session, exit);
  session.signal.addEventListener("abort", () => exit.abort(), { signal });
  if (!document.fullscreenEnabled) return coverWindow(container, exit);

  // Unlike document.fullscreenElement, this sees into shadow trees.
  const hasScreen = () => container.matches(":fullscreen");
  const leave = () => hasScreen() && document.exitFullscreen().catch(() => undefined);
  try {
    await container.requestFullscreen({ navigationUI: "hide" });
  } catch (error) {
    exit.abort();
    throw error;
  }
  if (signal.aborted) leave();
  signal.addEventListener("abort", leave);
  document.addEventListener("fullscreenchange", () => hasScreen() || exit.abort(), { signal });
}

export function exitFullscreen(session: Session): void {
  exits.get(session)?.abort();
}

export function isFullscreen(session: Session): boolean {
  return exits.get(session)?.signal.aborted === false;
}

function coverWindow(container: HTMLElement, exit: AbortController): void {
  const { style } = container;
  const { cssText } = style;
  const { signal } = exit;
  style.cssText += `${COVER}color:${getComputedStyle(container).color}`;
  // A popover escapes any ancestor that is transformed or clips. Safari has them from 17.
  const lifts = container.popover === null && !container.matches(":modal");
  if (lifts) Object.assign(container, { popover: "manual" }).showPopover();
  addEventListener("keydown", ({ key }) => key === "Escape" && exit.abort(), { signal });
  signal.addEventListener("abort", () => {
    if (lifts) container.popover = null;
    style.cssText = cssText;
  });
}
