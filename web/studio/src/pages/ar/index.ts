// AR: the open character or robot on a printed picture.

import { enterFullscreen, exitFullscreen, isFullscreen } from "tarsus-motion/ar";
import { doc } from "../../document/document.js";
import { playerNow } from "../../document/graph.js";
import { pictureOf } from "../../document/picture.js";
import { robotNow } from "../../document/robot.js";
import {
  button,
  Figures,
  hint,
  saveButton,
  section,
  SettingControls,
} from "../../shell/controls.js";
import { box, element, Part, setText } from "../../shell/dom.js";
import { filePicker } from "../../shell/files.js";
import { stemOf } from "../../shell/format.js";
import type { Context, Mount } from "../../shell/page.js";
import { status } from "../../shell/status.js";
import { Steering } from "../../shell/steering.js";
import { drawCard } from "./card.js";
import { Actor, Stroller } from "./performers.js";
import { ArView, type Live } from "./view.js";

const CARD_NAME = "tarsus-card.png";

const settings = doc.settings.ar;
let card: HTMLCanvasElement | undefined;

async function pictureNow(): Promise<{ picture: HTMLCanvasElement; name: string }> {
  const own = doc.files.picture;
  if (!own) return { picture: (card ??= drawCard()), name: CARD_NAME };
  return { picture: await pictureOf(own), name: own.name };
}

async function pictureFile(): Promise<[string, Blob]> {
  const { picture, name } = await pictureNow();
  const png = await new Promise<Blob | null>((resolve) => picture.toBlob(resolve));
  if (!png) throw new Error("This browser cannot make a PNG file of the picture.");
  return [`${stemOf(name)}.png`, png];
}

class ArPage {
  private readonly view: ArView;
  private readonly figures = new Figures("picture", "matching", "right, down");
  private readonly parts = { picture: new Part(), figure: new Part() };
  private readonly note = box("overlay");
  private readonly buttons = {
    camera: button("Start camera", () => this.useCamera(!this.wantsCamera), "primary"),
    flip: button("Switch", () => this.view.live?.session.switchCamera()),
    pause: button("Pause", () => this.togglePause()),
    screen: button("Full screen", () => this.toggleFullscreen(), "corner"),
  };
  /** Not a setting, since only a click may open a camera. */
  private wantsCamera = false;
  private performing: unknown;

  constructor(private readonly context: Context) {
    const { parts, buttons } = this;
    const { stage, panel, signal, refresh } = context;
    const steering = new Steering(buttons.screen, signal, { axes: { left: 0, ahead: 1 } });
    this.view = new ArView(stage, signal, () => steering.read());
    stage.append(this.note, buttons.screen);
    const backToCard = () => {
      doc.put("picture", undefined);
      refresh();
    };
    const picture = section("Picture", [
      box(
        "row",
        saveButton("Download", pictureFile),
        filePicker("Use your own", "picture"),
        button("Use the card", backToCard),
      ),
      parts.picture.element,
    ]);
    picture.dataset.takes = "picture";
    panel.append(
      section("Camera", [
        box(
          "row",
          buttons.camera,
          buttons.flip,
          buttons.pause,
          saveButton("Snapshot", () => this.snapshot()),
        ),
        this.figures.element,
        hint("Where it stands is measured from the picture's middle, in hundredths of its width."),
        new SettingControls(settings).toggle("Show patches", "patches"),
      ]),
      section("Performer", [parts.figure.element]),
      picture,
    );
  }

  async present(): Promise<void> {
    // The visitor may take any time to allow a camera, and the rest must not wait for that.
    const { picture, name } = await pictureNow();
    this.start(picture, name).catch(
      (error: unknown) => this.context.signal.aborted || status.fail(error),
    );
    await this.presentPerformer();
  }

  private async presentPerformer(): Promise<void> {
    const { character, rig } = doc.files;
    const hasOwn = character ?? rig?.kind === "clips";
    const who = settings.choice("who", hasOwn ? ["character", "robot"] : ["robot", "character"]);
    const controls = new SettingControls(settings, this.context.refresh);
    const choice = () =>
      controls.select(
        "Show",
        "who",
        [
          ["character", "the open character"],
          ["robot", "the open robot"],
        ],
        who,
      );
    const how = hint("It walks to where you tap, or by W A S D.");
    const open = await (who === "robot" ? robotNow() : playerNow()).catch((error: Error) => error);
    if (this.context.signal.aborted) return;

    const cast = "cast" in open ? open.cast : undefined;
    const clips = cast?.survey.clips.map(({ clip }) => clip.name) ?? [];
    if (cast && !clips.includes(settings.text("clip") ?? "")) settings.set("clip", undefined);
    this.parts.figure.show([who, open], () => [
      choice(),
      ...(cast ? [controls.select("Clip", "clip", [["", "by its graph"], ...clips])] : []),
      ...("robot" in open || cast
        ? [
            element(
              "strong",
              { className: "name" },
              cast?.rig.name ?? ("robot" in open ? open.robot.name : ""),
            ),
            how,
          ]
        : []),
    ]);
    if (open === this.performing) return;
    this.performing = undefined;
    this.view.show(undefined);
    if (open instanceof Error) throw open;
    this.view.show(
      "cast" in open ? new Actor(open, () => settings.text("clip")) : new Stroller(open),
    );
    this.performing = open;
  }

  private useCamera(isWanted: boolean): void {
    this.wantsCamera = isWanted;
    this.context.refresh();
  }

  /** After a camera that is refused or fails, the preview comes back. */
  private async start(picture: HTMLCanvasElement, name: string): Promise<void> {
    const { view, buttons, wantsCamera } = this;
    if (view.isFor(picture, wantsCamera)) return;
    const fallBack = (error: unknown) => {
      if (wantsCamera) this.useCamera(false);
      status.fail(error);
    };
    this.figures.show();
    setText(buttons.camera, wantsCamera ? "Stop camera" : "Start camera");
    setText(buttons.pause, "Pause");
    setText(
      this.note,
      wantsCamera ? "Waiting for the camera. Your browser may be asking you for it." : "",
    );
    buttons.flip.disabled = buttons.pause.disabled = buttons.screen.disabled = true;
    const live = await view.start(picture, name, wantsCamera).catch(fallBack);
    if (!live) return;

    live.session.on("frame", () => this.report(live));
    live.session.on("error", fallBack);
    setText(
      this.note,
      wantsCamera ? "" : "A made-up camera. The tracker sees only its pixels. Tap the picture.",
    );
    buttons.flip.disabled = !wantsCamera;
    buttons.pause.disabled = buttons.screen.disabled = false;
    const advice =
      live.target.warning ??
      "Print it at any size, or show it on another screen, and point the camera at it";
    this.parts.picture.show([picture], () => [
      Object.assign(picture, { role: "img", ariaLabel: name, className: "picture" }),
      hint(`${advice[0].toUpperCase()}${advice.slice(1)}.`),
    ]);
  }

  private report({ session, target }: Live): void {
    const { x, z } = this.view.place;
    session.debug = settings.flag("patches");
    setText(this.buttons.screen, isFullscreen(session) ? "Leave full screen" : "Full screen");
    this.figures.show(
      target.found ? "found" : "lost",
      target.found ? `${Math.round(100 * target.agreement)} %` : undefined,
      `${Math.round(100 * x) + 0}, ${Math.round(100 * z) + 0}`,
    );
  }

  private togglePause(): void {
    const session = this.view.live?.session;
    if (session?.state === "paused") session.resume();
    else session?.pause();
    setText(this.buttons.pause, session?.state === "paused" ? "Resume" : "Pause");
  }

  private async toggleFullscreen(): Promise<void> {
    const session = this.view.live?.session;
    if (session) await (isFullscreen(session) ? exitFullscreen : enterFullscreen)(session);
  }

  private async snapshot(): Promise<[string, Blob]> {
    if (!this.view.live) throw new Error("There is no frame yet.");
    return ["tarsus-ar.png", await this.view.live.session.snapshot()];
  }
}

export const mount: Mount = (context) => {
  const page = new ArPage(context);
  return () => page.present();
};
