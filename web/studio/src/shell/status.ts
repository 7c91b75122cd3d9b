/** The bar and the message that lie over the view. */
export class Status {
  private readonly bar: HTMLProgressElement;
  private readonly alert: HTMLElement;

  constructor(root: HTMLElement) {
    this.bar = root.children[0] as HTMLProgressElement;
    this.alert = root.children[1] as HTMLElement;
    this.alert.children[1].addEventListener("click", () => this.clear());
  }

  fail(error: unknown): void {
    this.alert.children[0].textContent = error instanceof Error ? error.message : String(error);
    this.alert.hidden = false;
  }

  clear(): void {
    this.alert.hidden = true;
  }

  /** A fraction from 0 to 1; NaN for work of unknown length; nothing once it is done. */
  readonly progress = (fraction?: number): void => {
    this.bar.hidden = fraction === undefined;
    if (fraction === undefined || Number.isNaN(fraction)) this.bar.removeAttribute("value");
    else this.bar.value = fraction;
  };
}
