import { colour, element } from "./dom.js";

/** Pixels at the left that are kept for names. */
export const GUTTER = 104;
const MOST_OF_WINDOW = 0.18;

/** A canvas as wide as its box, sharp on any screen, drawn in CSS pixels. */
export class Chart {
  readonly canvas: HTMLCanvasElement;
  readonly pen: CanvasRenderingContext2D;
  readonly colours = Object.fromEntries(
    ["accent", "dim", "good", "line", "raised", "text"].map((name) => [name, colour(name)]),
  );

  private squeeze = 1;

  constructor(label: string) {
    this.canvas = element("canvas", { className: "chart", role: "img", ariaLabel: label });
    this.pen = this.canvas.getContext("2d") as CanvasRenderingContext2D;
  }

  /** Wipes it, and returns the width to the right of the gutter. In a low window, all is less high. */
  begin(wanted: number): number {
    const { canvas, pen } = this;
    const height = Math.min(wanted, Math.round(MOST_OF_WINDOW * innerHeight));
    this.squeeze = height / wanted;
    const width = canvas.clientWidth;
    const [wide, high] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== wide || canvas.height !== high) {
      Object.assign(canvas, { width: wide, height: high }).style.height = `${height}px`;
    }
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    pen.font = `${Math.max(11 * this.squeeze, 8)}px system-ui, sans-serif`;
    pen.textBaseline = "middle";
    return Math.max(width - GUTTER, 1);
  }

  fill(colourName: string, x: number, y: number, width: number, height: number): void {
    this.pen.fillStyle = this.colours[colourName];
    this.pen.fillRect(GUTTER + x, y * this.squeeze, width, height * this.squeeze);
  }

  /** Seconds along the bottom, from `first` at the gutter to `last` at the right. */
  timeAxis(first: number, last: number, width: number, y: number): void {
    const { pen } = this;
    const least = (60 * (last - first)) / width;
    if (!(least > 0)) return;
    const power = 10 ** Math.floor(Math.log10(least));
    const interval = power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
    pen.fillStyle = this.colours.dim;
    for (let tick = Math.ceil(first / interval); tick * interval <= last + 1e-9; tick++) {
      const text = `${Number((tick * interval).toPrecision(6))} s`;
      const x = (width * (tick * interval - first)) / (last - first);
      const { width: room } = pen.measureText(text);
      pen.fillText(
        text,
        GUTTER + Math.min(Math.max(x - room / 2, 0), width - room),
        y * this.squeeze,
      );
    }
  }

  /** In the gutter. A long name keeps its end, which tells most. */
  label(text: string, y: number): void {
    this.pen.fillStyle = this.colours.dim;
    this.pen.fillText(
      text.length > 18 ? `…${text.slice(-17)}` : text,
      0,
      y * this.squeeze,
      GUTTER - 6,
    );
  }
}
