type Values = Record<string, string>;

export interface StoredSettings {
  subject: string;
  /** Those of each subject, the latest last. */
  shelf: [subject: string, values: Values][];
}

const MOST_SUBJECTS = 30;

/**
 * One page's settings. They are about a subject, such as a file or a robot, and each subject keeps
 * its own. A key that starts with "_" is left out of the address.
 */
export class Settings {
  private current = "";
  private shelf = new Map<string, Map<string, string>>();

  constructor(private readonly changed: () => void) {}

  get subject(): string {
    return this.current;
  }

  get entries(): [key: string, value: string][] {
    return [...this.values];
  }

  get stored(): StoredSettings {
    const shelf = [...this.shelf].slice(-MOST_SUBJECTS);
    return {
      subject: this.current,
      shelf: shelf.map(([subject, values]) => [subject, Object.fromEntries(values)]),
    };
  }

  set stored({ subject, shelf }: StoredSettings) {
    this.current = subject;
    this.shelf = new Map(shelf.map(([name, values]) => [name, new Map(Object.entries(values))]));
  }

  /** Puts the present settings aside, and takes out those that this subject had. */
  turnTo(subject: string): void {
    this.current = subject;
    const { values } = this;
    this.shelf.delete(subject);
    this.shelf.set(subject, values);
    this.changed();
  }

  subjectsWith(key: string): string[] {
    return [...this.shelf].filter(([, values]) => values.has(key)).map(([subject]) => subject);
  }

  text(key: string): string | undefined {
    return this.values.get(key);
  }

  /** The value if it is one of `allowed`, or else the first of those. */
  choice<Name extends string>(key: string, allowed: readonly Name[]): Name {
    return allowed.find((name) => name === this.text(key)) ?? allowed[0];
  }

  flag(key: string, usual = false): boolean {
    return (this.text(key) ?? String(usual)) === "true";
  }

  /** Nothing, or an empty text, removes it. */
  set(key: string, value: string | number | boolean | undefined): void {
    if (value === undefined || value === "") this.values.delete(key);
    else this.values.set(key, String(typeof value === "number" ? +value.toPrecision(10) : value));
    this.changed();
  }

  reset(keys: RegExp): void {
    for (const [key] of this.entries) if (keys.test(key)) this.set(key, undefined);
  }

  private get values(): Map<string, string> {
    const values = this.shelf.get(this.current) ?? new Map<string, string>();
    this.shelf.set(this.current, values);
    return values;
  }
}
