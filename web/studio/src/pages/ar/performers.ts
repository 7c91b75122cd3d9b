// What stands on the picture. Each is about one unit in size, on the floor y = 0.

import { Character } from "tarsus-motion/three";
import { type WalkCommand, Walker } from "tarsus-motion/robots";
import * as THREE from "three";
import type { Player } from "../../document/graph.js";
import type { OpenRobot } from "../../document/robot.js";
import { Model } from "../../figures/model.js";
import { linkPosition, RobotModel, Y_UP_FROM_Z_UP } from "../../figures/robot-model.js";
import { discard } from "../../shell/stage.js";

export interface Performer {
  readonly object: THREE.Object3D;
  /** Where it stands now, in its parent's space. */
  readonly place: THREE.Vector3;
  goTo(point: THREE.Vector3): void;
  update(seconds: number): void;
  close(): void;
}

const TICK = 1 / 60;
/** The robot is a miniature, and small things move quickly. */
const TIME_SCALE = 1.6;

/** A robot that turns to each goal and walks there. */
export class Stroller implements Performer {
  readonly object = new THREE.Group();
  readonly place = new THREE.Vector3();
  private readonly model: RobotModel;
  private readonly walker: Walker;
  /** In the robot's world. */
  private goal: THREE.Vector3 | undefined;
  private owed = 0;

  constructor({ robot, look }: OpenRobot) {
    this.walker = new Walker(robot);
    this.model = new RobotModel(robot, look);
    this.object.add(this.model).quaternion.copy(Y_UP_FROM_Z_UP);
    this.object.scale.setScalar(1.2 / this.model.size);
    this.object.updateMatrix();
  }

  goTo(point: THREE.Vector3): void {
    this.goal = point.clone().applyMatrix4(this.object.matrix.clone().invert());
  }

  update(seconds: number): void {
    for (this.owed += TIME_SCALE * seconds; this.owed >= TICK; this.owed -= TICK) {
      this.walker.tick(this.steer(), TICK);
    }
    this.model.show(this.walker.pose);
    linkPosition(this.walker.pose, 0, this.place).setZ(0).applyMatrix4(this.object.matrix);
  }

  close(): void {
    discard(this.object);
    this.walker.dispose();
  }

  private steer(): WalkCommand {
    if (!this.goal) return {};
    const { pose, robot } = this.walker;
    const { size } = this.model;
    const way = this.goal.clone().sub(linkPosition(pose, 0)).setZ(0);
    const distance = way.length();
    if (distance < 0.03 * size) this.goal = undefined;
    const body = new THREE.Quaternion().fromArray(pose.links as unknown as number[], 3);
    const ahead = new THREE.Vector3(...robot.forward).applyQuaternion(body);
    const bearing = Math.atan2(ahead.x * way.y - ahead.y * way.x, ahead.dot(way));
    // It can walk any way, so it heads straight there while it turns, and stops turning when near.
    const speed = Math.min(0.35 * size, 1.5 * distance);
    const turn = THREE.MathUtils.clamp(2 * bearing, -0.8, 0.8) * Math.min((2 * distance) / size, 1);
    return { forward: speed * Math.cos(bearing), sideways: speed * Math.sin(bearing), turn };
  }
}

/** A character that walks to each goal by its graph. At rest it plays the chosen clip, if there is one. */
export class Actor implements Performer {
  readonly object = new THREE.Group();
  readonly place = new THREE.Vector3();
  private readonly character: Character;
  /** In the character's own metres. */
  private goal: THREE.Vector3 | undefined;
  /** Where a clip is kept, since one that travels would soon leave the picture. */
  private readonly spot = new THREE.Vector3();

  constructor(
    private readonly player: Player,
    private readonly chosenClip: () => string | undefined,
  ) {
    const { rig, look, survey } = player.cast;
    const model = new Model(rig.joints, look);
    model.rotation.y = -player.driver.front;
    this.object.add(model).scale.setScalar(0.85 / survey.size);
    this.character = new Character(model, player.graph);
  }

  goTo(point: THREE.Vector3): void {
    this.goal = point.clone().divide(this.object.scale);
    // One that has no clip to walk by is simply put there.
    if (this.player.driver.walk > 0) return;
    this.spot.copy(this.goal);
    this.goal = undefined;
  }

  update(seconds: number): void {
    const { character, player, spot } = this;
    const { figure } = character;
    const { driver, cast } = player;
    const way = (this.goal?.clone() ?? new THREE.Vector3().copy(figure)).sub(figure).setY(0);
    if (way.length() < 0.25 * driver.walk) this.goal = undefined;
    const isFar = way.length() > 2 * cast.survey.size;
    way.setLength(this.goal ? Math.min(isFar ? driver.run : driver.walk, 2.5 * way.length()) : 0);
    const clip = this.goal ? undefined : this.chosenClip();
    if (figure.playing() !== clip) void (clip ? figure.play(clip) : figure.stop());
    if (clip || driver.walk === 0) figure.place(spot.x, 0, spot.z);
    else spot.copy(figure);
    if (seconds > 0) driver.steer(figure, way.x, way.z, seconds);
    character.update(seconds);
    this.place.copy(character.model.position).multiply(this.object.scale);
  }

  close(): void {
    discard(this.object);
    this.character.dispose();
  }
}
