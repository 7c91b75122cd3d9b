import { coverScale, type Size } from "./projection.js";
import type { TrackedFrame } from "./service.js";

const FILL = "position:absolute;inset:0;width:100%;height:100%;";
const LABEL = "position:absolute;color:#fff;background:#000a;pointer-events:none;";

function styled<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, css: string, className = "") {
  const element = document.createElement(tag);
  element.style.cssText = css;
  element.className = className;
  return element;
}

/**
 * The elements of a session. It shows each frame only once that has been tracked, not the live
 * video: against a newer frame, even an exact pose would swim.
 */
export class Viewport {
  readonly element = styled("div", `${FILL}overflow:hidden;background:#000`, "tarsus-ar");
  private readonly stage = styled("div", FILL);
  private readonly backdrop = styled("canvas", `${FILL}object-fit:cover`);
  private readonly context = this.backdrop.getContext("2d", {
    alpha: false,
  }) as CanvasRenderingContext2D;
  private readonly prompt = styled(
    "div",
    `${LABEL}left:50%;bottom:12%;translate:-50%;width:max-content;max-width:80%;padding:.6em 1.2em;
    border-radius:1.5em;font:16px system-ui,sans-serif;text-align:center`,
    "tarsus-ar-prompt",
  );
  private readonly figures = styled(
    "pre",
    `${LABEL}margin:0;padding:.5em;font:12px monospace`,
    "tarsus-ar-debug",
  );
  private readonly layers = new Map<HTMLCanvasElement, (() => void) | undefined>();
  private readonly observer: ResizeObserver;
  private isMirrored = false;

  /** Frames that are `flipped` are drawn as the real camera saw them, to match the layers. */
  constructor(
    container: HTMLElement,
    private readonly flipped: boolean,
    onResize: () => void,
  ) {
    if (getComputedStyle(container).position === "static") container.style.position = "relative";
    this.prompt.setAttribute("role", "status");
    this.prompt.hidden = this.figures.hidden = true;
    this.stage.append(this.backdrop);
    this.element.append(this.stage, this.prompt, this.figures);
    container.prepend(this.element);
    this.observer = new ResizeObserver(onResize);
    this.observer.observe(this.element);
  }

  get size(): Size {
    return { width: this.element.clientWidth || 1, height: this.element.clientHeight || 1 };
  }

  /** Safari plays no video that is outside the document. The backdrop hides it. */
  holdVideo(video: HTMLElement): void {
    video.style.cssText = "position:absolute;width:1px;height:1px";
    this.element.prepend(video);
  }

  mirror(mirrored: boolean): void {
    this.isMirrored = mirrored;
    this.stage.style.scale = mirrored ? "-1 1" : "";
  }

  addLayer(canvas: HTMLCanvasElement, redraw?: () => void): void {
    canvas.style.cssText += FILL;
    this.stage.append(canvas);
    this.layers.set(canvas, redraw);
  }

  showPrompt(text: string | false): void {
    this.prompt.hidden = !text;
    if (text && this.prompt.textContent !== text) this.prompt.textContent = text;
  }

  showFrame(frame: TrackedFrame, debug: boolean): void {
    const { width, height } = frame.bitmap;
    if (this.backdrop.width !== width || this.backdrop.height !== height) {
      Object.assign(this.backdrop, { width, height });
    }
    this.context.setTransform(this.flipped ? -1 : 1, 0, 0, 1, this.flipped ? width : 0, 0);
    this.context.drawImage(frame.bitmap, 0, 0);
    this.figures.hidden = !debug;
    if (debug) this.showWorkings(frame);
  }

  /** A point of the page, from -1 to 1 across the scene as it is rendered, y up. */
  locate(clientX: number, clientY: number): [number, number] {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    const x = (2 * (clientX - left)) / width - 1;
    return [this.isMirrored ? -x : x, 1 - (2 * (clientY - top)) / height];
  }

  /** What is on show, but for the labels, at the screen's resolution. */
  snapshot(options: ImageEncodeOptions): Promise<Blob> {
    const width = Math.round(this.size.width * devicePixelRatio);
    const height = Math.round(this.size.height * devicePixelRatio);
    const canvas = new OffscreenCanvas(width, height);
    const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
    context.setTransform(this.isMirrored ? -1 : 1, 0, 0, 1, width / 2, height / 2);
    const centred = (image: HTMLCanvasElement, across: number, down: number) =>
      context.drawImage(image, -across / 2, -down / 2, across, down);
    const scale = coverScale(this.backdrop, canvas);
    centred(this.backdrop, this.backdrop.width * scale, this.backdrop.height * scale);
    for (const [layer, redraw] of this.layers) {
      redraw?.();
      centred(layer, width, height);
    }
    return canvas.convertToBlob(options);
  }

  remove(): void {
    this.observer.disconnect();
    this.element.remove();
  }

  private showWorkings({ bitmap, width, height, lens, prints, milliseconds }: TrackedFrame): void {
    const { context } = this;
    const degrees = (Math.atan(Math.max(width, height) / 2 / lens.focalX) * 360) / Math.PI;
    const lines = [`${width} × ${height}, ${degrees.toFixed(1)}°, ${milliseconds.toFixed(1)} ms`];
    context.scale(bitmap.width / width, bitmap.height / height);
    context.strokeStyle = context.fillStyle = "#ffd600";
    context.lineWidth = 2;
    for (const { corners, patches, agreement, picture, candidates } of prints) {
      context.beginPath();
      for (const [x, y] of corners) context.lineTo(x, y);
      context.closePath();
      context.stroke();
      for (const [x, y] of patches) context.fillRect(x - 1.5, y - 1.5, 3, 3);
      const name = candidates.join(" or ") || picture;
      lines.push(`picture ${name}: ${patches.length} patches, ${Math.round(100 * agreement)}%`);
    }
    this.figures.textContent = lines.join("\n");
  }
}
