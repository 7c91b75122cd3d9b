// Crowd: many copies of the open character, and what they cost beside three.js's own mixer.

import { doc } from "../../document/document.js";
import { playerNow } from "../../document/graph.js";
import { bar, button, Figures, hint, section, SettingControls } from "../../shell/controls.js";
import { box, element, Part } from "../../shell/dom.js";
import { NumberSetting } from "../../shell/number-setting.js";
import type { Mount } from "../../shell/page.js";
import { Stage } from "../../shell/stage.js";
import { Runners } from "./runners.js";

/** More than this many of three.js's mixers would take the page down with them. */
const MOST_RIVALS = 200;
const REPORT_SECONDS = 0.5;
const FRAMES_COMPARED = 31;
/** Pixels that a click may move. Beyond that it turns the view. */
const CLICK_SLACK = 5;

const settings = doc.settings.crowd;

/** Medians, since the first frames compile code and any frame may be interrupted. */
class Timings {
  readonly figures = new Figures("characters", "in view", "frames a second");
  readonly bars = box("stack");
  private readonly recent: { ours: number; theirs: number; at: number }[] = [];
  private reported = 0;

  restart(): void {
    this.recent.length = 0;
  }

  add(ours: number, theirs: number, { crowd }: Runners): void {
    const { recent } = this;
    const at = performance.now();
    if (recent.push({ ours, theirs, at }) > FRAMES_COMPARED) recent.shift();
    if (recent.length < 3 || at - this.reported < 1000 * REPORT_SECONDS) return;
    this.reported = at;
    const [own, rival] = (["ours", "theirs"] as const).map(
      (key) => recent.map((frame) => frame[key]).sort((a, b) => a - b)[recent.length >> 1],
    );
    const longest = Math.max(own, rival, 1e-3);
    const counts = [crowd.figures.length, crowd.inView].map((count) => count.toLocaleString("en"));
    this.figures.show(...counts, ((1000 * (recent.length - 1)) / (at - recent[0].at)).toFixed(0));
    this.bars.replaceChildren(
      bar("Tarsus", own / longest, `${own.toFixed(1)} ms`),
      bar("three.js", rival / longest, `${rival.toFixed(1)} ms`, "source"),
    );
  }
}

function onClick(canvas: HTMLElement, act: (x: number, y: number) => void): void {
  let travel = 0;
  canvas.addEventListener("pointerdown", () => (travel = 0));
  canvas.addEventListener("pointermove", ({ movementX, movementY }) => {
    travel += Math.hypot(movementX, movementY);
  });
  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    const [x, y] = [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight];
    if (travel <= CLICK_SLACK) act(2 * x - 1, 1 - 2 * y);
  });
}

export const mount: Mount = ({ stage: view, panel, signal, refresh }) => {
  const [timings, controls] = [new Timings(), new Part()];
  const picked = box("overlay");
  let runners: Runners | undefined;

  const stage = new Stage(view, signal, (seconds) => {
    if (!runners) return;
    const { crowd, rival } = runners;
    const count = crowd.figures.length;
    runners.steer(seconds);
    const start = performance.now();
    crowd.update(seconds, stage.camera);
    const ours = performance.now() - start;
    const rivals = Math.min(count, MOST_RIVALS);
    timings.add(ours, (rival.update(seconds, rivals) * count) / rivals, runners);
  });
  onClick(stage.renderer.domElement, (x, y) => {
    const index = runners?.pick(stage.camera, x, y);
    if (index !== undefined) picked.textContent = `You picked character ${index + 1}.`;
  });
  signal.addEventListener("abort", () => runners?.close());

  view.append(picked);
  panel.append(
    section("Crowd", [controls.element, timings.figures.element]),
    section("CPU time for each frame", [
      timings.bars,
      hint(
        "From clips to bone matrices. Tarsus's time also has its graphs, root motion and culling. " +
          "three.js's is that of AnimationMixer blending two of the clips, updateMatrixWorld and " +
          `Skeleton.update; above ${MOST_RIVALS} characters it is measured on ${MOST_RIVALS} and scaled up.`,
      ),
    ]),
  );

  return async () => {
    const player = await playerNow();
    if (signal.aborted) return;
    if (runners?.player !== player) {
      runners?.close();
      stage.scene.add((runners = new Runners(player)).crowd);
      picked.textContent = "Click a character to pick it.";
    }
    const now = runners;
    const range = { min: 1, max: now.most, logarithmic: true, whole: true };
    const count = new NumberSetting(settings, "count", "Characters", range, now.usual);
    controls.show([now], () => [
      element("strong", { className: "name" }, player.cast.rig.name),
      count.control(refresh),
      new SettingControls(settings, refresh).toggle("Shadows", "shadows", true),
      ...(player.driver.action ? [button(`All ${player.driver.action}`, () => now.actAll())] : []),
    ]);
    now.crowd.traverse((object) => (object.castShadow = settings.flag("shadows", true)));
    if (count.value !== now.crowd.figures.length) now.resize(count.value, stage);
    timings.restart();
  };
};
