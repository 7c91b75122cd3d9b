import { type Robot, type WalkCommand, Walker } from "tarsus-motion/robots";
import { Chart } from "../../shell/chart.js";
import { button, hint, legend, select, SettingControls } from "../../shell/controls.js";
import { box, setText } from "../../shell/dom.js";
import { millimetres } from "../../shell/format.js";
import { NumberSetting } from "../../shell/number-setting.js";
import { around, DEGREE, type Frame, type Mode, settings, type Setup } from "./mode.js";
import { terrainOf, TERRAINS } from "./terrain.js";

export const TICKS_A_SECOND = 60;
const KEPT_TICKS = 20 * TICKS_A_SECOND;
const SHOWN_TICKS = 6 * TICKS_A_SECOND;
const LANE_HEIGHT = 13;

/** It goes on after a visit to another tab or page, until the robot or its ground is another. */
let walk: { walker: Walker; terrain: string; history: Frame[] } | undefined;
let isPlaying = true;

/** A lane for each leg, filled while its foot is down. The present is at the right. */
function drawGait(chart: Chart, { legs }: Robot, history: readonly Frame[]): void {
  const width = chart.begin(LANE_HEIGHT * (legs.length + 1));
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
  chart.timeAxis(-SHOWN_TICKS / TICKS_A_SECOND, 0, width, LANE_HEIGHT * legs.length + 7);
}

/** Says wherever the robot does less than it is asked to. */
function describe({ pose, isStatic }: Walker, postures: NumberSetting[]): string {
  const { distance, speedShare, postureShare, headingKnown } = pose;
  const taken = ["a rise of # mm", "a roll of #°", "a pitch of #°"].flatMap((words, i) =>
    postures[i].value === 0
      ? []
      : words.replace("#", (postures[i].value * postureShare).toFixed(1)),
  );
  const sentences = [
    `${distance.toFixed(2)} m so far.`,
    postureShare < 0.995 &&
      taken.length > 0 &&
      `A step leaves room only for ${taken.join(" and ")}.`,
    speedShare < 0.995 && `The legs manage ${Math.round(100 * speedShare)} % of that speed.`,
    !headingKnown && "Real legs of this kind turn by another angle than is shown.",
    !isStatic && "This gait needs momentum to stay up.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/** The gait controller, steered by sliders, keys, a gamepad or a stick on the screen. */
export function walking({ robot, gaits: own, size, steering, restart }: Setup): Mode {
  const setting = (key: string, label: string, most: number, unit: string, usual = 0) =>
    new NumberSetting(settings, `walk.${key}`, label, around(most, unit), Math.round(usual));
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
  const track = { min: Math.ceil(span / 40), max: Math.round(span / 3) };
  const liftRange = { ...track, least: 0.1, most: Math.round(span), unit: "mm" };
  const lift = new NumberSetting(settings, "walk.lift", "Step height", liftRange);
  const gaits = new Map([...robot.gaits, ...own].map((gait) => [gait.name, gait]));
  const gaitName = () => settings.choice("walk.gait", [...gaits.keys()]);
  // Legs of two joints cannot choose where their feet land.
  const terrains = robot.legs.some(({ joints }) => joints.length === 2)
    ? (["level"] as const)
    : TERRAINS;
  const terrain = settings.choice("walk.ground", terrains);
  const ground = terrainOf(terrain, size);

  if (walk?.walker.robot !== robot || walk.terrain !== terrain) {
    const walker = new Walker(robot, { ...(ground && { ground }) });
    walk?.walker.dispose();
    walk = { walker, terrain, history: [] };
  }
  const { walker, history } = walk;
  let owed = 0;
  const chart = new Chart("Gait diagram: when each foot is down");
  const keys = box("keys", ...legend(["good", "foot down"], ["raised", "foot in the air"]));

  /** What keeps the gait or the step height from being as they are set. */
  let fault = "";
  const apply = () => {
    try {
      walker.setGait(gaits.get(gaitName()) ?? "");
      const taken = walker.setStepHeight(lift.isSet ? lift.value / 1000 : undefined);
      if (!lift.isSet) lift.setUsual(1000 * taken);
      const isLower = 1000 * taken < lift.value - 1e-6;
      fault = isLower
        ? `Steps are ${millimetres(taken)} high, since higher ones would collide.`
        : "";
    } catch (error) {
      fault = (error as Error).message;
    }
  };
  apply();

  const command = (): WalkCommand => {
    const asked = speeds.map(({ value }) => value);
    const full = [160 * size, 120 * size, 30].map((usual, i) => Math.abs(asked[i]) || usual);
    const push = steering.read();
    const [forward, sideways, turn] = push
      ? [push.ahead, push.aside, push.left].map((fraction, i) => fraction * full[i])
      : asked;
    const [rise, roll, pitch] = postures.map(({ value }) => value);
    return {
      ...{ forward: forward / 1000, sideways: sideways / 1000, turn: turn * DEGREE },
      ...{ height: robot.stanceHeight + rise / 1000, roll: roll * DEGREE, pitch: pitch * DEGREE },
      sit: settings.flag("walk.sit"),
    };
  };

  const play = button(isPlaying ? "Pause" : "Play", () => {
    isPlaying = !isPlaying;
    setText(play, isPlaying ? "Pause" : "Play");
  });
  const choose = (key: string, then: () => void) => (name: string) => {
    settings.set(key, name);
    then();
  };
  return {
    ground,
    dock: box("", chart.canvas, keys),
    controls: () => [
      play,
      select("Gait", [...gaits.keys()], gaitName(), choose("walk.gait", apply)),
      select("Ground", terrains, terrain, choose("walk.ground", restart)),
      ...[...speeds, ...postures].map((one) => one.control()),
      lift.control(apply),
      new SettingControls(settings).toggle("Sit", "walk.sit"),
      hint(
        "W A S D, Q E, the arrows, a gamepad or the stick on a touch screen take over while held.",
      ),
    ],
    update(seconds) {
      const now = command();
      for (owed += isPlaying ? seconds * TICKS_A_SECOND : 0; owed >= 1; owed--) {
        const { links, planted } = walker.tick(now, 1 / TICKS_A_SECOND);
        if (history.push({ links: links.slice(), planted: planted.slice() }) > KEPT_TICKS)
          history.shift();
      }
      drawGait(chart, robot, history);
      const { pose } = walker;
      const message = `${fault} ${describe(walker, postures)}`.trim();
      return {
        pose,
        message,
        failed: !!fault,
        groundHeight: ground?.(pose.body[0], pose.body[1]) ?? 0,
      };
    },
    frames: () => history,
    forget() {
      walk = undefined;
    },
  };
}
