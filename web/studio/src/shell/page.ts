export interface Context {
  /** The big view, the controls beside it, and the strip below it. Each starts empty. */
  stage: HTMLElement;
  panel: HTMLElement;
  dock: HTMLElement;
  /** Aborted when the page is left. */
  signal: AbortSignal;
  /** Has the page catch up with the document, and shows why if it cannot. Call it after a change. */
  refresh(): void;
}

/** Builds a page, and returns what makes it show the document as it is now. That never runs twice at once. */
export type Mount = (context: Context) => () => Promise<void>;
