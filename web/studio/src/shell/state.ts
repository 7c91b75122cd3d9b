/** A page's settings, kept in the address so that a link restores them. */
export class UrlState {
  private readonly values = new URLSearchParams(location.hash.replace(/^[^?]*/, ""));
  private isWaiting = false;

  constructor(private readonly page: string) {}

  text(key: string): string | undefined {
    return this.values.get(key) ?? undefined;
  }

  /** The value if it is one of `allowed`, or else the first of those. */
  choice<Name extends string>(key: string, allowed: readonly Name[]): Name {
    return allowed.find((name) => name === this.text(key)) ?? allowed[0];
  }

  number(key: string, usual: number, min = -Infinity, max = Infinity): number {
    const value = Number(this.text(key) ?? NaN);
    return Number.isFinite(value) ? Math.min(Math.max(value, min), max) : usual;
  }

  set(key: string, value: string | number | undefined): void {
    if (value === undefined) this.values.delete(key);
    else this.values.set(key, String(typeof value === "number" ? +value.toFixed(4) : value));
    this.publishSoon();
  }

  /** Forgets every key that starts so. */
  reset(prefix = ""): void {
    for (const key of [...this.values.keys()]) if (key.startsWith(prefix)) this.set(key, undefined);
  }

  // Browsers refuse more than a few changes of address a second.
  private publishSoon(): void {
    if (this.isWaiting) return;
    this.isWaiting = true;
    const before = location.href;
    setTimeout(() => {
      this.isWaiting = false;
      if (location.href !== before) return;
      const query = this.values.toString();
      history.replaceState(null, "", `#${this.page}${query && "?"}${query}`);
    }, 350);
  }
}
