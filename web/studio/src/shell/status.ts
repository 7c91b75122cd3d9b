import { byId } from "./dom.js";
import { inPageTerms } from "./wording.js";

/** The bar and the message that lie over the view. */
class Status {
  private readonly bar: HTMLProgressElement;
  private readonly alert: HTMLElement;
  private jobs = 0;

  constructor(root: HTMLElement) {
    this.bar = root.children[0] as HTMLProgressElement;
    this.alert = root.children[1] as HTMLElement;
    this.alert.children[1].addEventListener("click", () => this.clear());
  }

  fail(error: unknown): void {
    const message = error instanceof Error ? error.message : String(error);
    const [text, line] = [inPageTerms(message), this.alert.children[0]];
    // A save and its page may fail for one reason, and the save says more.
    if (this.alert.hidden || !line.textContent?.endsWith(text)) line.textContent = text;
    this.alert.hidden = false;
  }

  clear(): void {
    this.alert.hidden = true;
  }

  /** Does what the user asked for, or says why not. */
  async attempt(work: () => unknown): Promise<void> {
    this.clear();
    try {
      await work();
    } catch (error) {
      this.fail(error);
    }
  }

  /** Shows the bar until the work is done. */
  async busy<T>(work: Promise<T>): Promise<T> {
    this.count(1);
    try {
      return await work;
    } finally {
      this.count(-1);
    }
  }

  /** For work that knows what fraction of it is done. */
  advance(fraction: number): void {
    this.bar.value = fraction;
  }

  private count(change: number): void {
    this.jobs += change;
    this.bar.hidden = this.jobs === 0;
    if (change < 0) this.bar.removeAttribute("value");
  }
}

export const status = new Status(byId("status"));
