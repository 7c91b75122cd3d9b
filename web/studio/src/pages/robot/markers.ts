import type { Robot } from "tarsus-motion/robots";
import * as THREE from "three";
import { linkPosition } from "../../figures/robot-model.js";
import { colour } from "../../shell/dom.js";
import type { Sight } from "./mode.js";

const MOST_CORNERS = 256;

function glowing(color: string, opacity = 1): THREE.MeshBasicMaterial {
  return new THREE.MeshBasicMaterial({
    color,
    opacity,
    transparent: true,
    depthTest: false,
    side: THREE.DoubleSide,
  });
}

/** The support polygon, the centre of mass over it, the feet's handles, and axes. z is up. */
export class Markers extends THREE.Group {
  /** One at each foot, or at its target if it has one. */
  readonly handles: THREE.Mesh<THREE.SphereGeometry, THREE.MeshBasicMaterial>[];
  private readonly corners = new THREE.BufferAttribute(new Float32Array(3 * MOST_CORNERS), 3);
  private readonly area: THREE.Mesh<THREE.BufferGeometry, THREE.MeshBasicMaterial>;
  private readonly outline: THREE.LineLoop<THREE.BufferGeometry, THREE.LineBasicMaterial>;
  private readonly centre: THREE.Mesh;
  private readonly plumb: THREE.Mesh;
  private readonly spot: THREE.Mesh;
  private readonly bodyAxes: THREE.AxesHelper;
  private readonly colours = { good: colour("good"), bad: colour("bad"), source: colour("source") };

  constructor(
    private readonly robot: Robot,
    private readonly size: number,
  ) {
    super();
    const shape = () => new THREE.BufferGeometry().setAttribute("position", this.corners);
    const fan = Array.from({ length: MOST_CORNERS - 2 }, (_, i) => [0, i + 1, i + 2]).flat();
    const { good, source } = this.colours;
    this.area = new THREE.Mesh(
      shape().setIndex(fan),
      Object.assign(glowing(good, 0.16), { depthTest: true, depthWrite: false }),
    );
    this.outline = new THREE.LineLoop(shape(), new THREE.LineBasicMaterial({ color: good }));
    this.area.position.z = this.outline.position.z = size / 400;
    this.area.frustumCulled = this.outline.frustumCulled = false;

    const thread = new THREE.CylinderGeometry(size / 700, size / 700, 1).translate(0, 0.5, 0);
    this.centre = new THREE.Mesh(new THREE.SphereGeometry(size / 90), glowing(source));
    this.plumb = new THREE.Mesh(thread.rotateX(Math.PI / 2), glowing(source, 0.6));
    this.spot = new THREE.Mesh(new THREE.RingGeometry(size / 110, size / 70, 20), glowing(source));
    this.handles = robot.legs.map(
      () => new THREE.Mesh(new THREE.SphereGeometry(size / 28), glowing(source, 0.22)),
    );
    this.bodyAxes = new THREE.AxesHelper(size / 7);
    const worldAxes = new THREE.AxesHelper(size / 4).translateZ(size / 300);
    this.add(
      this.area,
      this.outline,
      this.centre,
      this.plumb,
      this.spot,
      this.bodyAxes,
      worldAxes,
      ...this.handles,
    );
  }

  show({ pose, targets, leg: blamed, isStandIn }: Sight): void {
    const count = isStandIn ? 0 : Math.min(pose.corners, MOST_CORNERS);
    this.centre.visible = this.plumb.visible = this.spot.visible = count > 0;
    this.corners.set(pose.polygon.subarray(0, 3 * count)).needsUpdate = true;
    this.area.geometry.setDrawRange(0, 3 * Math.max(count - 2, 0));
    this.outline.geometry.setDrawRange(0, count);
    const { good, bad, source } = this.colours;
    for (const { material } of [this.area, this.outline])
      material.color.set(pose.margin > 0 ? good : bad);

    let floor = 0;
    for (let i = 0; i < count; i++) floor += pose.polygon[3 * i + 2] / count;
    const { z } = this.centre.position.fromArray(pose.centreOfMass);
    this.plumb.position.copy(this.spot.position.copy(this.centre.position).setZ(floor));
    this.plumb.scale.z = z - floor || this.size / 1e6;
    linkPosition(pose, 0, this.bodyAxes.position);
    this.bodyAxes.quaternion.set(pose.links[3], pose.links[4], pose.links[5], pose.links[6]);

    this.handles.forEach(({ position, material }, leg) => {
      const { points } = this.robot.legs[leg];
      if (targets) position.fromArray(targets[leg]);
      else linkPosition(pose, points[points.length - 1], position);
      material.visible = !!targets;
      material.color.set(leg === blamed ? bad : source);
    });
  }
}
