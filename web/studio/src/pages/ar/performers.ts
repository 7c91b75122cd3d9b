// What stands on the picture. Each is about one unit in size, on the floor y = 0.

import { Archive, type Clip, Pose } from "tarsus-motion";
import { type Robot, type WalkCommand, Walker } from "tarsus-motion/robots";
import * as THREE from "three";
import { Model } from "../../figures/model.js";
import { linkPosition, RobotModel, Y_UP_FROM_Z_UP } from "../../figures/robot-model.js";
import type { Document } from "../../shell/documents.js";
import { discard } from "../../shell/stage.js";
import type { Workshop } from "../../work/client.js";
import type { Rig } from "../../work/jobs.js";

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

  constructor(robot: Robot) {
    this.model = new RobotModel(robot);
    this.walker = new Walker(robot);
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

/** A file's clips, played in a loop on the spot. */
export class Player implements Performer {
  readonly object = new THREE.Group();
  readonly place = this.object.position;
  private readonly model: Model;
  private readonly pose: Pose;
  private readonly layer: Pose;
  private clip: Clip | undefined;
  private time = 0;

  static async load(workshop: Workshop, opened: Document): Promise<Player> {
    const rig = await workshop.run("open", opened);
    try {
      if (rig.joints.length === 0) throw new Error(`${opened.name}: it has no joints or clips`);
      const archive =
        rig.stored ?? (await workshop.run("compress", rig.id, { defaultError: 0.001 })).archive;
      return new Player(rig, await Archive.open(archive));
    } finally {
      void workshop.run("forget", rig.id);
    }
  }

  private constructor(
    rig: Rig,
    readonly archive: Archive,
  ) {
    this.model = new Model(rig.joints, rig.meshes);
    [this.pose, this.layer] = [new Pose(archive), new Pose(archive)];
    this.play(archive.clips.at(0)?.name);
    this.model.updateMatrixWorld(true);
    const bounds = new THREE.Box3().setFromObject(this.model, true);
    this.model.position.y = -bounds.min.y;
    this.object
      .add(this.model)
      .scale.setScalar(1 / Math.max(...bounds.getSize(new THREE.Vector3()), 1e-6));
  }

  play(name: string | undefined): void {
    this.clip = this.archive.clips.find((clip) => clip.name === name);
    this.time = 0;
    this.update(0);
  }

  goTo(point: THREE.Vector3): void {
    this.place.copy(point);
  }

  update(seconds: number): void {
    const { clip, model, pose } = this;
    if (!clip) return;
    this.time = (this.time + seconds) % clip.duration || 0;
    if (clip.additive) pose.reset().add(this.layer.sample(clip, this.time));
    else pose.sample(clip, this.time);
    model.setLocals(pose.toLocals());
    // A clip that travels would soon leave the picture, so the joints' mean stays over one spot.
    const matrices = pose.toModelSpace();
    const mean = (axis: number) =>
      model.bones.reduce((sum, _, i) => sum + matrices[16 * i + 12 + axis], 0) / model.bones.length;
    model.position.setX(-mean(0)).setZ(-mean(2));
  }

  close(): void {
    discard(this.object);
    for (const resource of [this.pose, this.layer, this.archive]) resource.dispose();
  }
}
