import { type Robot, type WalkCommand, Walker } from "tarsus-motion/robots";
import { Chart } from "../../shell/chart.js";
import { button, hint, select, toggle } from "../../shell/controls.js";
import { setText } from "../../shell/dom.js";
import { around, DEGREE, type Mode, Setting, type Setup } from "./mode.js";
import { Steering } from "./steering.js";
import { terrainOf, TERRAINS } from "./terrain.js";

export const TICKS_A_SECOND = 60;
const KEPT_TICKS = 20 * TICKS_A_SECOND;
const SHOWN_TICKS = 6 * TICKS_A_SECOND;
const LANE_HEIGHT = 13;

interface Tick {
  links: Float64Array;
  planted: Float64Array;
}

/** A lane for each leg, filled while its foot is down. The present is at the right. */
function drawGait(chart: Chart, { legs }: Robot, history: readonly Tick[]): void {
  const width = chart.begin(LANE_HEIGHT * legs.length);
  const ticks = history.slice(-SHOWN_TICKS);
  const across = (tick: number) => Math.round(width * (1 + (tick - ticks.length) / SHOWN_TICKS));
  legs.forEach(({ name }, leg) => {
    const top = LANE_HEIGHT * leg + 1;
    chart.label(name, top + 5);
    chart.fill("raised", 0, top, width, LANE_HEIGHT - 3);
    ticks.forEach(({ planted }, i) => {
      if (planted[leg])
        chart.fill("good", across(i), top, across(i + 1) - across(i), LANE_HEIGHT - 3);
    });
  });
}

function describe(walker: Walker): string {
  const { distance, speedShare, isStatic } = walker;
  const pace =
    speedShare < 0.995 ? ` The legs manage ${Math.round(100 * speedShare)} % of that speed.` : "";
  const turn = walker.pose.headingKnown
    ? ""
    : " Real legs of this kind turn by another angle than is shown.";
  return `${distance.toFixed(2)} m so far.${pace}${turn}${isStatic ? "" : " This gait needs momentum to stay up."}`;
}

/** The gait controller, steered by sliders, keys or a gamepad. */
export function walking({ robot, size, state, restart }: Setup): Mode {
  const setting = (key: string, label: string, most: number, unit: string, usual = 0) =>
    new Setting(state, `walk.${key}`, label, around(most, unit), Math.round(usual));
  const speeds = [
    setting("speed", "Forward", 500 * size, "mm/s", 160 * size),
    setting("sideways", "Left", 500 * size, "mm/s"),
    setting("turn", "Turn", 60, "°/s"),
  ];
  const postures = [
    setting("rise", "Rise", 150 * size, "mm"),
    setting("roll", "Roll", 20, "°"),
    setting("pitch", "Pitch", 20, "°"),
  ];
  const span = 1000 * (robot.legs.at(0)?.span ?? size);
  const liftRange = { min: Math.ceil(span / 40), max: Math.round(span / 3), unit: "mm" };
  // Legs of two joints cannot choose where their feet land, and four of them step lower.
  const skids = robot.legs.some(({ joints }) => joints.length === 2);
  const usualLift = span / (skids && robot.legs.length < 6 ? 13 : 8);
  const lift = new Setting(state, "walk.lift", "Step height", liftRange, Math.round(usualLift));
  const gaits = robot.gaits.map(({ name }) => name);
  const terrain = skids ? "level" : state.choice("walk.ground", TERRAINS);
  const ground = terrainOf(terrain, size);
  const start = () =>
    new Walker(robot, {
      gait: state.choice("walk.gait", gaits),
      ...(state.text("walk.lift") && { stepHeight: lift.value / 1000 }),
      ...(ground && { ground }),
    });

  let walker = start();
  let history: Tick[] = [];
  let [owed, isPlaying, sit] = [0, true, false];
  const steering = new Steering();
  const chart = new Chart("Gait diagram: when each foot is down");

  const command = (): WalkCommand => {
    const asked = speeds.map(({ value }) => value);
    const full = [
      Math.abs(asked[0]) || 160 * size,
      Math.abs(asked[1]) || 120 * size,
      Math.abs(asked[2]) || 30,
    ];
    const [forward, sideways, turn] =
      steering.read()?.map((fraction, i) => fraction * full[i]) ?? asked;
    const [rise, roll, pitch] = postures.map(({ value }) => value);
    return {
      ...{ forward: forward / 1000, sideways: sideways / 1000, turn: turn * DEGREE },
      ...{
        height: robot.stanceHeight + rise / 1000,
        roll: roll * DEGREE,
        pitch: pitch * DEGREE,
        sit,
      },
    };
  };

  const play = button("Pause", () => {
    isPlaying = !isPlaying;
    setText(play, isPlaying ? "Pause" : "Play");
  });
  return {
    ground,
    dock: chart.canvas,
    controls: () => [
      play,
      select("Gait", gaits, state.choice("walk.gait", gaits), (name) => {
        state.set("walk.gait", name);
        walker.setGait(name);
      }),
      select("Ground", skids ? [terrain] : TERRAINS, terrain, (name) => {
        state.set("walk.ground", name);
        restart();
      }),
      ...[...speeds, ...postures].map((one) => one.control()),
      lift.control(() => {
        const before = walker;
        [walker, history] = [start(), []];
        before.dispose();
      }),
      toggle("Sit", sit, (on) => (sit = on)),
      Object.assign(hint("W A S D, Q E, the arrows or a gamepad take over while held."), {
        className: "hint keys",
      }),
    ],
    update(seconds) {
      const now = command();
      for (owed += isPlaying ? seconds * TICKS_A_SECOND : 0; owed >= 1; owed--) {
        const { links, planted } = walker.tick(now, 1 / TICKS_A_SECOND);
        if (history.push({ links: links.slice(), planted: planted.slice() }) > KEPT_TICKS)
          history.shift();
      }
      drawGait(chart, robot, history);
      return { pose: walker.pose, message: describe(walker) };
    },
    frames: () => history.map(({ links }) => links),
    close() {
      steering.close();
      walker.dispose();
    },
  };
}
