import type { Document } from "./documents.js";
import type { UrlState } from "./state.js";
import type { Status } from "./status.js";

export interface Context {
  /** The big view, the controls beside it, and the strip below it. Each starts empty. */
  stage: HTMLElement;
  panel: HTMLElement;
  dock: HTMLElement;
  state: UrlState;
  status: Status;
  /** What was last opened for this page, if anything was. */
  last: Document | undefined;
}

export interface Page {
  /** The kinds of document that it opens. Any other goes to the page that is its home. */
  takes?: readonly Document["kind"][];
  /** If this throws, the page must go on as it was. */
  open?(opened: Document): Promise<void>;
  close(): void;
}

export type Mount = (context: Context) => Promise<Page>;
