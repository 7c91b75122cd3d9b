import type { Terrain } from "tarsus-motion/robots";
import * as THREE from "three";
import type { OpenRobot } from "../../document/robot.js";
import { linkPosition, RobotModel, Y_UP_FROM_Z_UP } from "../../figures/robot-model.js";
import { discard, type Stage } from "../../shell/stage.js";
import { Markers } from "./markers.js";
import type { Sight } from "./mode.js";
import { TerrainModel } from "./terrain.js";

const body = new THREE.Vector3();
const bounds = new THREE.Box3();

/** One robot on the stage, with its markers and its ground. */
export class RobotView {
  readonly model: RobotModel;
  readonly markers: Markers;
  private readonly world = new THREE.Group();
  private terrain: TerrainModel | undefined;

  constructor(
    private readonly stage: Stage,
    { robot, look }: OpenRobot,
  ) {
    this.model = new RobotModel(robot, look);
    this.markers = new Markers(robot, this.model.size);
    this.world.quaternion.copy(Y_UP_FROM_Z_UP);
    stage.scene.add(this.world.add(this.model, this.markers));
  }

  /** Afresh for another robot, and from where the camera is for another size. */
  frame(isAfresh: boolean): void {
    const { bounds } = this.model;
    const { x, y, z } = bounds.getSize(new THREE.Vector3());
    const size = Math.max(0.72 * Math.hypot(x, y, z), z);
    const centre = bounds.getCenter(new THREE.Vector3()).applyQuaternion(Y_UP_FROM_Z_UP);
    if (isAfresh) this.stage.look(centre, size, new THREE.Vector3(0.7, 0.5, 0.62));
    else this.stage.resize(size);
  }

  setGround(ground: Terrain | undefined): void {
    if (this.terrain) discard(this.terrain);
    this.terrain = ground && new TerrainModel(ground, this.model.size);
    if (this.terrain) this.world.add(this.terrain);
    this.stage.floor.visible = !ground;
  }

  /** The camera does not run after a body that is dragged, or it would never stay under the hand. */
  show(sight: Sight, seconds: number, isDragged: boolean): void {
    this.model.show(sight.pose);
    this.model.blame(sight.leg);
    this.markers.show(sight);
    this.terrain?.keepUnder(linkPosition(sight.pose, 0, body));
    this.world.updateMatrix();
    if (!isDragged)
      this.stage.follow(this.model.boundsOfLinks(bounds).applyMatrix4(this.world.matrix), seconds);
  }

  close(): void {
    discard(this.world);
  }
}
