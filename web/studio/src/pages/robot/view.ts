import type { Robot, Terrain } from "tarsus-motion/robots";
import * as THREE from "three";
import { linkPosition, RobotModel, Y_UP_FROM_Z_UP } from "../../figures/robot-model.js";
import { discard, type Stage } from "../../shell/stage.js";
import { Markers } from "./markers.js";
import type { Sight } from "./mode.js";
import { TerrainModel } from "./terrain.js";

const body = new THREE.Vector3();

/** One robot on the stage, with its markers and its ground. */
export class RobotView {
  readonly model: RobotModel;
  readonly markers: Markers;
  private readonly world = new THREE.Group();
  private terrain: TerrainModel | undefined;

  constructor(
    private readonly stage: Stage,
    robot: Robot,
  ) {
    this.model = new RobotModel(robot);
    this.markers = new Markers(robot, this.model.size);
    this.world.quaternion.copy(Y_UP_FROM_Z_UP);
    stage.scene.add(this.world.add(this.model, this.markers));
  }

  lookAfresh(): void {
    const { bounds } = this.model;
    const centre = new THREE.Vector3(0, (bounds.min.z + bounds.max.z) / 2, 0);
    const { x, y, z } = bounds.getSize(new THREE.Vector3());
    this.stage.look(
      centre,
      Math.max(0.72 * Math.hypot(x, y, z), z),
      new THREE.Vector3(0.7, 0.5, 0.62),
    );
  }

  setGround(ground: Terrain | undefined): void {
    if (this.terrain) discard(this.terrain);
    this.terrain = ground && new TerrainModel(ground, this.model.size);
    if (this.terrain) this.world.add(this.terrain);
    this.stage.floor.visible = !ground;
  }

  /** The camera goes `pursuit` of the way to where the robot travels. */
  show(sight: Sight, pursuit: number): void {
    this.model.show(sight.pose);
    this.model.blame(sight.leg);
    this.markers.show(sight);
    this.terrain?.keepUnder(linkPosition(sight.pose, 0, body));
    // A posed body shifts under the hand that drags it, and the camera must not run after it.
    if (sight.targets) body.set(0, 0, 0);
    else linkPosition(sight.pose, 0, body).applyQuaternion(Y_UP_FROM_Z_UP);
    const isFar = body.distanceTo(this.stage.controls.target) > this.model.size;
    this.stage.follow(body, isFar ? 1 : pursuit);
  }

  close(): void {
    discard(this.world);
  }
}
