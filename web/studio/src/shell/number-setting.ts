import type { Settings } from "../document/settings.js";
import { field } from "./controls.js";
import { element } from "./dom.js";
import { status } from "./status.js";

export interface Range {
  /** The ends of the slider. */
  min: number;
  max: number;
  /** What may be typed. By default the same. */
  least?: number;
  most?: number;
  step?: number;
  unit?: string;
  /** For a range of several powers of ten. The slider's values then keep two digits. */
  logarithmic?: boolean;
  whole?: boolean;
}

const brief = (value: number) =>
  Number(Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(2));

/** A number among a page's settings, with a slider and a field for it. None is ever changed in silence. */
export class NumberSetting {
  private show: (() => void) | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly key: string,
    private readonly label: string,
    private readonly range: Range,
    private usual = 0,
  ) {}

  get isSet(): boolean {
    return !this.faultOf(Number(this.settings.text(this.key)));
  }

  get value(): number {
    return this.isSet ? Number(this.settings.text(this.key)) : this.usual;
  }

  set value(value: number | undefined) {
    this.settings.set(this.key, value);
    this.show?.();
  }

  /** What holds while the user has set none, where that is known only later. */
  setUsual(usual: number): void {
    this.usual = usual;
    if (this.settings.text(this.key) === undefined) this.show?.();
  }

  /** A number that is refused stays in its field, which is marked, and changes nothing. */
  control(then?: () => unknown): HTMLElement {
    const { label, range } = this;
    const { min, max, step = 1, unit = "", logarithmic, whole } = range;
    const place = logarithmic ? Math.log10 : Number;
    const track = element("input", { type: "range", ariaLabel: label });
    const typed = element("input", { type: "number", step: "any", ariaLabel: `${label}, typed` });
    const grain = logarithmic ? (place(max) - place(min)) / 100 : step;
    Object.assign(track, { min: place(min), max: place(max), step: grain });

    const mark = (fault: string) => {
      Object.assign(typed, { title: fault, ariaInvalid: fault ? "true" : null });
      if (fault) status.fail(fault);
    };
    const take = (value: number) => {
      mark(this.faultOf(value));
      if (typed.title) return;
      this.value = value;
      void status.attempt(() => then?.());
    };
    this.show = () => {
      const given = Number(this.settings.text(this.key) ?? this.usual);
      track.valueAsNumber = place(Number.isNaN(this.value) ? min : this.value);
      track.ariaValueText = `${brief(this.value)} ${unit}`;
      if (typed.valueAsNumber !== given) typed.value = Number.isNaN(given) ? "" : `${brief(given)}`;
      mark(Object.is(given, this.usual) ? "" : this.faultOf(given));
    };
    track.oninput = () => {
      const at = track.valueAsNumber;
      const value = logarithmic ? Number((10 ** at).toPrecision(2)) : at;
      take(whole ? Math.round(value) : value);
      track.valueAsNumber = at;
    };
    typed.onchange = () => take(typed.valueAsNumber);
    this.show();
    const unitText = element("span", { className: "unit" }, unit);
    return field(label, track, element("span", { className: "typed" }, typed, unitText));
  }

  private faultOf(value: number): string {
    const { min, max, least = min, most = max, unit = "", whole } = this.range;
    if (value >= least && value <= most && (!whole || Number.isInteger(value))) return "";
    const [from, to] = [least, most].map((end) =>
      brief(end).toLocaleString("en", { maximumFractionDigits: 6 }),
    );
    const span = `from ${from} to ${to}${unit.startsWith("°") || !unit ? "" : " "}${unit}`;
    return `“${this.label}” must be a ${whole ? "whole " : ""}number ${span}.`;
  }
}
