// Character: drive the open character over a course, on a graph that is edited as it plays.

import * as THREE from "three";
import { doc } from "../../document/document.js";
import {
  type Cast,
  castNow,
  GRAPH_NAME,
  graphTextOf,
  methodOf,
  type Player,
  playerOf,
  suggestedText,
} from "../../document/graph.js";
import { triggersOf } from "../../figures/driver.js";
import {
  button,
  choices,
  Figures,
  hint,
  legend,
  saveButton,
  section,
  SettingControls,
} from "../../shell/controls.js";
import { box, type Child, element, Part, setText } from "../../shell/dom.js";
import { stemOf } from "../../shell/format.js";
import { NumberSetting } from "../../shell/number-setting.js";
import type { Context, Mount } from "../../shell/page.js";
import { Stage } from "../../shell/stage.js";
import { Steering } from "../../shell/steering.js";
import { ExplanationView } from "./explanation.js";
import { Hero } from "./hero.js";

const TYPING_PAUSE_MS = 300;
const REPORT_SECONDS = 0.1;
const NO_TRAVEL =
  "None of its clips travels, so it stays where it is. Open it together with a walk.";
const UP = new THREE.Vector3(0, 1, 0);
const METHODS = [
  ["graph", "a graph of its clips"],
  ["matching", "motion matching"],
] as const;

const settings = doc.settings.character;
const bounds = new THREE.Box3();

class CharacterPage {
  private readonly stage: Stage;
  private readonly steering: Steering;
  private readonly explanation = new ExplanationView();
  private readonly figures = new Figures("speed", "height", "standing on");
  private readonly parts = { choice: new Part(), parameters: new Part() };
  private readonly verdict = element("p", { className: "verdict", role: "status" });
  private readonly editor = element("textarea", {
    ariaLabel: "Graph in TOML",
    spellcheck: false,
    wrap: "off",
  });
  private cast: Cast | undefined;
  private hero: Hero | undefined;
  /** Those that the user sets, and not the stick. */
  private parameters: [string, () => number][] = [];
  private unreported = 0;
  private typing: number | undefined;

  constructor(private readonly context: Context) {
    const { stage, panel, signal, refresh } = context;
    const { parts, explanation, editor } = this;
    this.stage = new Stage(stage, signal, (seconds) => this.frame(seconds));
    this.steering = new Steering(this.stage.renderer.domElement, signal, {
      axes: { left: 0, ahead: 1 },
      act: () => this.trigger(this.hero?.player.driver.action),
    });
    editor.oninput = () => {
      this.setText(editor.value || "\n");
      clearTimeout(this.typing);
      this.typing = window.setTimeout(refresh, TYPING_PAUSE_MS);
    };
    const how = element(
      "span",
      { className: "for-keys" },
      "W A S D or a gamepad moves, Shift runs, Space jumps.",
    );
    stage.append(
      box("overlay", how, ...legend(["platform", "moving ground"])),
      this.steering.touchControls,
    );
    const suggest = () => {
      if (settings.text(this.method) && !confirm("Replace your text with the suggested graph?"))
        return;
      this.setText(undefined);
      refresh();
    };
    const restart = button("Back to the start", () => this.hero && this.enter(this.hero.player));
    const saves = box(
      "row",
      saveButton("Save the graph", () => this.saved(), "primary"),
      button("Suggest again", suggest),
    );
    const keys = box(
      "keys",
      ...legend(["accent", "state's weight"], ["source", "clip's weight in it"]),
    );
    panel.append(
      section("Character", [parts.choice.element, this.figures.element, restart]),
      section("What plays", [explanation.playing, keys]),
      section("Transitions, the latest first", [explanation.transitions]),
      section("Graph", [editor, this.verdict, saves]),
      section("Parameters", [parts.parameters.element, explanation.candidates]),
    );
  }

  /** While the text has a fault, the last graph that worked plays on. */
  async present(): Promise<void> {
    const { editor, verdict, hero } = this;
    const cast = await castNow().catch((error: unknown) => {
      this.enter(undefined);
      throw error;
    });
    this.cast = cast;
    const text = graphTextOf(cast);
    if (editor.value.trim() !== text.trim()) editor.value = text;
    const controls = new SettingControls(settings, this.context.refresh);
    this.parts.choice.show([cast, this.method], () => [
      element("strong", { className: "name" }, cast.rig.name),
      controls.select("Moves by", "method", METHODS, this.method),
      ...(cast.survey.clips.some(({ travels }) => travels) ? [] : [hint(NO_TRAVEL)]),
    ]);

    const written = await playerOf(cast, text).catch((error: Error) => error);
    const last = hero?.player.cast === cast ? hero.player : undefined;
    const isFaulty = written instanceof Error;
    verdict.classList.toggle("failed", isFaulty);
    const instead = last
      ? "The last graph that worked plays on."
      : "The suggested graph plays instead.";
    setText(
      verdict,
      (isFaulty
        ? [written.message, instead]
        : ["This graph is playing.", ...written.warnings]
      ).join("\n"),
    );
    const suggested = () =>
      playerOf(cast, suggestedText(cast, methodOf(cast))).catch((error: unknown) => {
        this.enter(undefined);
        throw error;
      });
    const player = isFaulty ? (last ?? (await suggested())) : written;
    if (this.context.signal.aborted) return;
    if (last) hero?.reload(player);
    else this.enter(player);
    this.parts.parameters.show([player], () => this.parameterControls(player));
  }

  private get method(): string {
    return this.cast ? methodOf(this.cast) : "graph";
  }

  private setText(text: string | undefined): void {
    settings.set(this.method, text);
  }

  private async saved(): Promise<[string, string]> {
    const cast = await castNow();
    const text = graphTextOf(cast);
    await playerOf(cast, text);
    return [`${stemOf(cast.rig.name)}-${GRAPH_NAME}`, text];
  }

  private enter(player: Player | undefined): void {
    this.hero?.close();
    this.hero = undefined;
    this.figures.show();
    this.explanation.show();
    if (!player) return;
    this.stage.scene.add((this.hero = new Hero(player)));
    const { size, height } = player.cast.survey;
    this.stage.look(
      new THREE.Vector3(0, height / 2, 0),
      1.9 * size,
      new THREE.Vector3(0, 0.42, -1),
    );
  }

  private trigger(name: string | undefined): void {
    if (name) this.hero?.character.set(name, true);
  }

  private parameterControls({ graph, description, driver, cast }: Player): Child[] {
    const triggers = triggersOf(description);
    const own = graph.parameters.filter((name) => ![...driver.driven, ...triggers].includes(name));
    this.parameters = [];
    const controls = own.map((name) => {
      const [key, given] = [`set.${name}`, description.parameters?.[name] ?? false];
      if (typeof given === "boolean") {
        this.parameters.push([name, () => Number(settings.flag(key, given))]);
        return new SettingControls(settings).toggle(name, key, given);
      }
      const range = { min: -2, max: 2, least: -1e6, most: 1e6, step: 0.01 };
      const usual = typeof given === "number" ? given : (Object(given) as { value?: number }).value;
      const setting = new NumberSetting(settings, key, name, range, usual);
      this.parameters.push([name, () => setting.value]);
      return setting.control();
    });
    const clips = cast.archive.clips.map(({ name }) => name);
    const clip = choices("Clip to play once", clips, clips[0], () => {});
    const driven = driver.driven.length > 0 ? driver.driven.join(", ") : "no parameter";
    return [
      ...controls,
      box("row", ...triggers.map((name) => button(name, () => this.trigger(name)))),
      box(
        "row",
        clip,
        button("Play once", () => this.hero?.character.play(clip.value)),
      ),
      hint(`Steering sets ${driven}.`),
    ];
  }

  /** From the camera's point of view. Keys walk, and a stick runs when it is pushed far. */
  private wantedVelocity({ driver }: Player): THREE.Vector3 {
    const push = this.steering.read();
    if (!push) return new THREE.Vector3();
    const { walk, run } = driver;
    const strength = Math.min(Math.hypot(push.ahead, push.left), 1);
    const bySticks =
      Math.min(strength / 0.6, 1) * walk + Math.max((strength - 0.6) / 0.4, 0) * (run - walk);
    const direction = new THREE.Vector3(-push.left, 0, -push.ahead);
    direction.applyAxisAngle(UP, this.stage.controls.getAzimuthalAngle());
    return direction.setLength(this.steering.isGentle ? walk * strength : bySticks);
  }

  private frame(seconds: number): void {
    const { hero } = this;
    if (!hero) return;
    const { character, place, course, player } = hero;
    for (const [name, value] of this.parameters) character.set(name, value());
    hero.update(seconds, this.wantedVelocity(player));
    bounds.set(place, place).max.y += player.cast.survey.height;
    this.stage.follow(bounds, seconds);

    if ((this.unreported += seconds) < REPORT_SECONDS) return;
    this.unreported = 0;
    this.explanation.show(character.figure.explain());
    const ground = course.groundAt(place);
    const isFalling = place.y - ground.height > 0.3 * player.cast.survey.leg;
    const [speed, height] = [hero.speed, Math.max(place.y, 0)].map((value) => value.toFixed(2));
    this.figures.show(`${speed} m/s`, `${height} m`, isFalling ? "nothing" : ground.name);
  }
}

export const mount: Mount = (context) => {
  const page = new CharacterPage(context);
  return () => page.present();
};
