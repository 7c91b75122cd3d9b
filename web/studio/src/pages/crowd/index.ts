// Crowd: many figures, and what they cost beside three.js's own mixer.

import { Archive, type Figure, Graph, Pose } from "tarsus-motion";
import { Crowd, type CrowdHit } from "tarsus-motion/three";
import * as THREE from "three";
import { MANNEQUIN } from "../../figures/mannequin.js";
import { Model } from "../../figures/model.js";
import { bar, Figures, hint, section, slider, toggle } from "../../shell/controls.js";
import { box } from "../../shell/dom.js";
import type { Mount } from "../../shell/page.js";
import { Stage } from "../../shell/stage.js";
import { Rival } from "./rival.js";

const MOST = 10_000;
const CLIPS = ["walk", "run"];
/** More than this many of three.js's mixers would take the page down with them. */
const MOST_RIVALS = 200;
const SPACING = 0.85;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const REPORT_SECONDS = 0.5;
const FRAMES_COMPARED = 31;

const radiusOf = (index: number) => SPACING * Math.sqrt(index + 3);

function mannequinOf(archive: Archive): THREE.Group {
  const locals = new Pose(archive).toLocals();
  const joints = archive.joints.map((joint, i) => ({
    ...joint,
    rest: locals.slice(10 * i, 10 * i + 10),
  }));
  const model = new THREE.Group().add(...new Model(joints, [], 5).children);
  model.traverse((object) =>
    ((object as THREE.Mesh).material as THREE.MeshStandardMaterial | undefined)?.color.set("white"),
  );
  return model;
}

/** Each runs round a circle of its own, laid out as the seeds of a sunflower are. */
function addRunner(crowd: Crowd): void {
  const index = crowd.figures.length;
  const [radius, angle] = [radiusOf(index), index * GOLDEN_ANGLE];
  const speed = 1.3 + 1.5 * ((index * 0.7548776662) % 1);
  const figure = crowd
    .addFigure()
    .set("speed", speed)
    .set("turn", speed / radius);
  figure.skip((index * 0.569840291) % 1);
  figure.place(radius * Math.sin(angle), 0, radius * Math.cos(angle), angle + Math.PI / 2);
  crowd.tint(
    figure,
    new THREE.Color().setHSL(((1.12 - radius / 40 + speed / 30) % 1) + 1, 0.75, 0.55),
  );
}

function onPick(stage: Stage, crowd: Crowd, pick: (figure: Figure) => void): void {
  const canvas = stage.renderer.domElement;
  canvas.onclick = ({ offsetX, offsetY }) => {
    const raycaster = new THREE.Raycaster();
    const [x, y] = [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight];
    raycaster.setFromCamera(new THREE.Vector2(2 * x - 1, 1 - 2 * y), stage.camera);
    const hit = raycaster.intersectObject(crowd, false).at(0) as CrowdHit | undefined;
    if (hit) pick(hit.figure);
  };
}

export const mount: Mount = async ({ stage: view, panel, state }) => {
  const archive = await Archive.open(MANNEQUIN);
  const graph = new Graph(archive, {
    turn: "turn",
    parameters: { speed: 0, turn: 0, hop: "trigger" },
    state: [
      { name: "move", blend: "speed", clips: CLIPS },
      { clip: "hop", wrap: "clamp" },
    ],
    transition: [
      { to: "hop", when: "hop" },
      { from: "hop", to: "move", when: "progress > 0.8" },
    ],
  });
  const model = mannequinOf(archive);
  const crowd = new Crowd(model, graph, { capacity: MOST });
  const rival = new Rival(model, archive, CLIPS);
  const figures = new Figures("figures", "in view", "frames / s");
  const bars = box("stack");
  const recent: { ours: number; theirs: number; at: number }[] = [];
  let reported = 0;

  // Medians, since the first frames compile code and any frame may be interrupted.
  const report = (at: number) => {
    if (recent.length < 3 || at - reported < 1000 * REPORT_SECONDS) return;
    reported = at;
    const median = (key: "ours" | "theirs") =>
      recent.map((frame) => frame[key]).sort((a, b) => a - b)[recent.length >> 1];
    const [ours, theirs] = [median("ours"), median("theirs")];
    const longest = Math.max(ours, theirs, 1e-3);
    const counts = [crowd.figures.length, crowd.inView].map((count) => count.toLocaleString("en"));
    figures.show(...counts, ((1000 * (recent.length - 1)) / (at - recent[0].at)).toFixed(0));
    bars.replaceChildren(
      bar("Tarsus", ours / longest, `${ours.toFixed(1)} ms`),
      bar("three.js", theirs / longest, `${theirs.toFixed(1)} ms`, "source"),
    );
  };

  const stage = new Stage(view, (seconds) => {
    const count = crowd.figures.length;
    const start = performance.now();
    crowd.update(seconds, stage.camera);
    const ours = performance.now() - start;
    const rivals = Math.min(count, MOST_RIVALS);
    const theirs = (rival.update(seconds, rivals) * count) / rivals;
    if (recent.push({ ours, theirs, at: start }) > FRAMES_COMPARED) recent.shift();
    report(start);
  });

  const resize = (wanted: number) => {
    const count = Math.round(wanted);
    recent.length = 0;
    while (crowd.figures.length > count)
      crowd.removeFigure(crowd.figures[crowd.figures.length - 1]);
    while (crowd.figures.length < count) addRunner(crowd);
    stage.look(
      new THREE.Vector3(0, 0.8, 0),
      2 + 0.85 * radiusOf(count),
      new THREE.Vector3(0, 0.42, 1),
    );
  };
  const castShadows = (on: boolean) => crowd.traverse((object) => (object.castShadow = on));
  const count = state.number("count", 300, 1, MOST);
  resize(count);
  crowd.cullMargin = 1;
  stage.scene.add(crowd);
  onPick(stage, crowd, (figure) => crowd.tint(figure.set("hop", true), "white"));

  view.append(box("overlay", "Click a figure to make it hop."));
  panel.append(
    section("Crowd", [
      slider("Figures", { min: 1, max: MOST, logarithmic: true }, count, (wanted) => {
        state.set("count", Math.round(wanted));
        resize(wanted);
      }),
      toggle("Shadows", true, castShadows),
      figures.element,
    ]),
    section("CPU time for each frame", [
      bars,
      hint(
        "From clips to bone matrices, with each figure blending a walk and a run. Tarsus's time " +
          "also has its graphs, root motion and culling. three.js's is that of AnimationMixer, " +
          `updateMatrixWorld and Skeleton.update; above ${MOST_RIVALS} figures it is measured on ` +
          `${MOST_RIVALS} and scaled up.`,
      ),
    ]),
  );
  return {
    close() {
      stage.close();
      crowd.dispose();
    },
  };
};
