// AR: a hexapod or a clip on a printed picture.

import { Robot } from "tarsus-motion/robots";
import {
  button,
  Figures,
  filePicker,
  hint,
  section,
  select,
  toggle,
} from "../../shell/controls.js";
import type { Document } from "../../shell/documents.js";
import { box, download, element, setText } from "../../shell/dom.js";
import type { Context, Mount, Page } from "../../shell/page.js";
import { coalesced, Workshop } from "../../work/client.js";
import { drawCard } from "./card.js";
import { Player, Stroller } from "./performers.js";
import { ArView, type Live } from "./view.js";

interface Setup {
  picture: HTMLCanvasElement;
  name: string;
  withCamera: boolean;
}

const LONGEST_SIDE = 1600;

async function pictureIn(file: File): Promise<HTMLCanvasElement> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name}: this is not an image that the browser can decode`);
  });
  const scale = Math.min(LONGEST_SIDE / Math.max(bitmap.width, bitmap.height), 1);
  const canvas = element("canvas", { width: scale * bitmap.width, height: scale * bitmap.height });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return canvas;
}

class ArPage implements Page {
  readonly takes = ["clips"] as const;
  private readonly view: ArView;
  private readonly figures = new Figures("picture", "matching", "figure, in %");
  private readonly boxes = { picture: box("stack"), figure: box("stack"), note: box("overlay") };
  private readonly buttons = {
    camera: button("", () => this.change({ withCamera: !this.shown.withCamera }), "primary"),
    flip: button("Switch", () => this.view.live?.session.switchCamera()),
    pause: button("", () => this.togglePause()),
  };
  private workshop: Workshop | undefined;
  private shown: Setup = { picture: drawCard(), name: "tarsus-card.png", withCamera: false };
  private wanted = this.shown;
  private debug = false;
  private isClosed = false;

  constructor(private readonly context: Context) {
    const { boxes, buttons } = this;
    this.view = new ArView(context.stage);
    boxes.note.style.cssText =
      "color:var(--text);text-shadow:0 0 4px #000,0 0 4px #000,0 0 8px #000";
    context.stage.append(boxes.note);
    context.panel.append(
      section("Camera", [
        box("row", buttons.camera, buttons.flip),
        box(
          "row",
          buttons.pause,
          button("Snapshot", () => this.snapshot()),
        ),
        this.figures.element,
        toggle("Patches", false, (on) => {
          this.debug = on;
          if (this.view.live) this.view.live.session.debug = on;
        }),
      ]),
      section("Picture", [
        boxes.picture,
        box(
          "row",
          button("Download", () =>
            this.shown.picture.toBlob((png) => png && download("tarsus-card.png", png)),
          ),
          filePicker("Use your own", ([file]) => {
            void pictureIn(file).then((picture) => this.change({ picture, name: file.name }));
          }),
        ),
      ]),
      section("Figure", [boxes.figure]),
    );
    this.change({});
  }

  async open(opened: Document): Promise<void> {
    this.workshop ??= new Workshop(this.context.status.progress);
    const player = await Player.load(this.workshop, opened);
    const names = player.archive.clips.map(({ name }) => name);
    this.view.show(player);
    this.boxes.figure.replaceChildren(
      element("strong", { className: "name", title: opened.name }, opened.name),
      ...(names.length > 0 ? [select("Clip", names, names[0], (name) => player.play(name))] : []),
      button("Back to the hexapod", () => this.showHexapod()),
    );
  }

  async showHexapod(): Promise<void> {
    this.view.show(new Stroller(await Robot.open("hexapod")));
    this.boxes.figure.replaceChildren(
      hint(
        "The hexapod walks to where you tap. Drop a glTF, BVH or .tarsus file to play that instead.",
      ),
    );
  }

  close(): void {
    this.isClosed = true;
    this.workshop?.close();
    this.view.close();
  }

  private change(change: Partial<Setup>): void {
    this.context.status.clear();
    this.wanted = { ...this.wanted, ...change };
    void this.restart();
  }

  /** After a refused camera or a useless picture, the last picture comes back in the preview. */
  private readonly restart = coalesced(async () => {
    await this.start(this.wanted).catch((error: unknown) => {
      if (this.isClosed) return;
      this.context.status.fail(error);
      return this.start((this.wanted = { ...this.shown, withCamera: false }));
    });
  });

  private async start(setup: Setup): Promise<void> {
    const { picture, name, withCamera } = setup;
    const live = await this.view.start(picture, name, withCamera);
    const { session, target } = live;
    this.shown = setup;
    session.debug = this.debug;
    session.on("frame", () => this.report(live));
    session.on("error", (error) => {
      if (withCamera) this.change({ withCamera: false });
      this.context.status.fail(error);
    });
    setText(this.buttons.camera, withCamera ? "Stop camera" : "Start camera");
    setText(this.buttons.pause, "Pause");
    setText(
      this.boxes.note,
      withCamera ? "" : "A made-up camera. The tracker sees only its pixels. Tap the picture.",
    );
    this.buttons.flip.disabled = !withCamera;
    Object.assign(picture, { role: "img", ariaLabel: name }).style.cssText =
      "width:100%;border-radius:6px";
    const advice =
      target.warning ??
      "Print it at any size, or show it on another screen, and point the camera at it";
    this.boxes.picture.replaceChildren(
      picture,
      hint(`${advice[0].toUpperCase()}${advice.slice(1)}.`),
    );
  }

  private report({ target }: Live): void {
    const { x, z } = this.view.place;
    const fraction = target.found ? `${Math.round(100 * target.agreement)} %` : "–";
    this.figures.show(
      target.found ? "found" : "lost",
      fraction,
      `${Math.round(100 * x)}, ${Math.round(100 * z)}`,
    );
  }

  private togglePause(): void {
    const session = this.view.live?.session;
    if (session?.state === "paused") session.resume();
    else session?.pause();
    setText(this.buttons.pause, session?.state === "paused" ? "Resume" : "Pause");
  }

  private async snapshot(): Promise<void> {
    if (this.view.live) download("tarsus-ar.png", await this.view.live.session.snapshot());
  }
}

export const mount: Mount = async (context) => {
  const page = new ArPage(context);
  await page.showHexapod().catch((error: unknown) => context.status.fail(error));
  return page;
};
