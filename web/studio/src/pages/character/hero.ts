import { Character } from "tarsus-motion/three";
import * as THREE from "three";
import type { Player } from "../../document/graph.js";
import { Model } from "../../figures/model.js";
import { discard } from "../../shell/stage.js";
import { Course } from "./course.js";

const LONGEST_TICK = 1 / 60;
/** Of a leg: within this of a wall, it stops pushing at it. */
const WALL_SLACK = 0.1;

/** The character on its course. */
export class Hero extends THREE.Group {
  readonly character: Character;
  readonly course: Course;
  /** Metres a second that its clips move it by, smoothed. */
  speed = 0;
  private readonly model: Model;

  constructor(public player: Player) {
    super();
    const { rig, look, survey } = player.cast;
    this.model = new Model(rig.joints, look);
    this.course = new Course(survey.leg);
    this.add(this.course, this.model);
    this.model.rotation.y = -player.driver.front;
    this.character = new Character(this.model, player.graph, { ground: this.course });
    this.character.update(0);
  }

  get place(): THREE.Vector3 {
    return this.model.position;
  }

  /** Goes on in a changed graph of the same character. */
  reload(player: Player): void {
    if (player !== this.player) this.character.runtime.reload(player.graph);
    this.player = player;
  }

  /** `wanted` is a velocity in the world. */
  update(seconds: number, wanted: THREE.Vector3): void {
    const ticks = Math.ceil(seconds / LONGEST_TICK - 0.1);
    for (let tick = 0; tick < ticks; tick++) this.tick(seconds / ticks, wanted.clone());
  }

  close(): void {
    discard(this);
    this.character.dispose();
  }

  private tick(seconds: number, wanted: THREE.Vector3): void {
    const { character, course, player } = this;
    const { figure } = character;
    const level = Math.max(figure.y, course.groundAt(figure).height);
    course.advance(seconds, figure);
    const away = course.wayOut(figure, level, WALL_SLACK).normalize();
    wanted.addScaledVector(away, Math.max(-wanted.dot(away), 0));
    // What is left of a push nearly straight at a wall would turn it aside.
    if (away.length() > 0 && wanted.length() < 0.5 * player.driver.walk) wanted.setScalar(0);
    player.driver.steer(figure, wanted.x, wanted.z, seconds);
    character.update(seconds);

    const out = course.wayOut(figure, level);
    if (out.length() > 0) figure.place(figure.x + out.x, figure.y, figure.z + out.z);
    const { x, z } = figure.rootMotion;
    this.speed += (Math.hypot(x, z) / seconds - this.speed) * (1 - Math.exp(-6 * seconds));
  }
}
