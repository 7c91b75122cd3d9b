import { type ConvexShape, PoseSolver, type Robot, type RobotPose } from "tarsus-motion/robots";
import * as THREE from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import type { Look } from "./look.js";
import { Model } from "./model.js";

/** From a robot's world (x forward, y left, z up) to three.js's. */
export const Y_UP_FROM_Z_UP = new THREE.Quaternion(-0.5, -0.5, -0.5, 0.5);

const DARKEST = 0.09;
const UP = new THREE.Vector3(0, 1, 0);

const paint = (color: string) => new THREE.MeshStandardMaterial({ color, roughness: 0.45 });

export function linkPosition(pose: RobotPose, link: number, target = new THREE.Vector3()) {
  return target.fromArray(pose.links, 7 * link);
}

function solid(shape: THREE.BufferGeometry, material: THREE.Material): THREE.Mesh {
  return Object.assign(new THREE.Mesh(shape, material), { castShadow: true });
}

/** A ball is swept over the hull. It is at least `least` in radius, since a hull may be flat. */
function geometryOf({ points, radius = 0 }: ConvexShape, least: number): THREE.BufferGeometry {
  const ball = new THREE.IcosahedronGeometry(Math.max(radius, least), points.length > 2 ? 0 : 3);
  const rim = ball.getAttribute("position");
  const swept = points.flatMap((point) =>
    Array.from({ length: rim.count }, (_, i) =>
      new THREE.Vector3().fromBufferAttribute(rim, i).add(new THREE.Vector3(...point)),
    ),
  );
  return new ConvexGeometry(swept);
}

/** A robot with its meshes, or else as a plate and rods, with z up. Turn its parent by Y_UP_FROM_Z_UP. */
export class RobotModel extends THREE.Group {
  /** About how far it reaches across, in metres. */
  readonly size: number;
  /** As it stands. */
  readonly bounds: THREE.Box3;
  /** All that is drawn of the first link. */
  readonly body = new THREE.Group();
  /** That of its collision shapes. */
  readonly glass = Object.assign(paint("#8fb8e8"), {
    transparent: true,
    opacity: 0.28,
    depthWrite: false,
  });
  private readonly links: THREE.Group[];
  /** Each leg's meshes, with their own materials. */
  private readonly legParts: [THREE.Mesh, THREE.Mesh["material"]][][];
  private readonly blamed = paint("#ff4d4d");

  constructor(
    readonly robot: Robot,
    look?: Look,
  ) {
    super();
    this.links = robot.links.map(() => new THREE.Group());
    this.add(...this.links);
    this.links[0].add(this.body);
    const solver = new PoseSolver(robot);
    this.show(solver.pose);
    solver.dispose();
    this.updateMatrixWorld(true);
    this.size = this.boundsOfLinks().getSize(new THREE.Vector3()).length() || 1;

    if (look) this.addMeshes(look);
    else this.addRods();
    const isBelow = (link: number, top: number): boolean =>
      link === top || (link > top && isBelow(robot.links[link].parent, top));
    this.legParts = robot.legs.map(({ points }) =>
      this.links
        .filter((_, link) => isBelow(link, points[0]))
        .flatMap(({ children }) => children as THREE.Mesh[])
        .map((mesh) => [mesh, mesh.material]),
    );
    robot.links.forEach(({ shapes }, link) => {
      for (const shape of shapes)
        this.links[link].add(new THREE.Mesh(geometryOf(shape, this.size / 5000), this.glass));
    });
    this.glass.visible = !look;
    this.bounds = new THREE.Box3().setFromObject(this, true);
  }

  show(pose: RobotPose): void {
    this.links.forEach(({ position, quaternion }, link) => {
      linkPosition(pose, link, position);
      quaternion.fromArray(pose.links as unknown as number[], 7 * link + 3);
    });
  }

  /** Around its links' origins as they are now. */
  boundsOfLinks(target = new THREE.Box3()): THREE.Box3 {
    return target.setFromPoints(this.links.map(({ position }) => position));
  }

  /** Paints one leg red, and the others as usual. */
  blame(leg: number | undefined): void {
    this.legParts.forEach((parts, i) => {
      for (const [mesh, own] of parts) mesh.material = i === leg ? this.blamed : own;
    });
  }

  private addMeshes(look: Look): void {
    const model = new Model(
      this.robot.links.map((link) => ({ ...link, rest: [] })),
      look,
    );
    model.updateMatrixWorld(true);
    for (const mesh of model.getObjectsByProperty("isMesh", true) as THREE.Mesh[]) {
      let holder: THREE.Object3D = mesh;
      while (holder.parent && !model.joints.includes(holder)) holder = holder.parent;
      const link = Math.max(model.joints.indexOf(holder), 0);
      const material = (mesh.material as THREE.MeshStandardMaterial).clone();
      // Many robots are black, and so is the stage.
      material.color.addScalar(Math.max(DARKEST - Math.max(...material.color), 0));
      const part = solid(mesh.geometry, material);
      part.applyMatrix4(holder.matrixWorld.clone().invert().multiply(mesh.matrixWorld));
      (link === 0 ? this.body : this.links[link]).add(part);
    }
  }

  private addRods(): void {
    const { robot } = this;
    const [dark, light] = [paint("#4d5b70"), paint("#c9d2de")];
    this.addPlate(paint("#ffb454"), dark);
    for (const { points, footRadius } of robot.legs) {
      for (let i = 1; i < points.length; i++) this.addRod(points[i - 1], points[i], light);
      const foot = new THREE.SphereGeometry(Math.max(footRadius, this.size / 75), 14, 10);
      this.links[points[points.length - 1]].add(solid(foot, dark));
    }
    const inLegs = new Set(robot.legs.flatMap(({ joints }) => joints));
    robot.joints.forEach(({ link }, joint) => {
      this.links[link].add(solid(new THREE.SphereGeometry(this.size / 52, 16, 12), dark));
      if (!inLegs.has(joint)) this.addRod(robot.links[link].parent, link, light);
    });
  }

  private seenFrom(link: number, other: number): THREE.Vector3 {
    return this.links[link].worldToLocal(this.links[other].position.clone());
  }

  private addRod(from: number, to: number, material: THREE.Material): void {
    const end = this.seenFrom(from, to);
    const rod = solid(new THREE.CylinderGeometry(0.8, 1, 1, 12), material);
    rod.scale.set(this.size / 75, end.length() || 1e-6, this.size / 75);
    rod.position.copy(end).multiplyScalar(0.5);
    if (end.length() > 0) rod.quaternion.setFromUnitVectors(UP, end.normalize());
    this.links[from].add(rod);
  }

  /** A plate through the hips, with a head at its front. */
  private addPlate(material: THREE.Material, headMaterial: THREE.Material): void {
    const hips = this.robot.legs.map(({ points }) => this.seenFrom(0, points[0]));
    const middle = hips.reduce(
      (sum, hip) => sum.addScaledVector(hip, 1 / hips.length),
      new THREE.Vector3(),
    );
    const bearing = ({ x, y }: THREE.Vector3) => Math.atan2(y - middle.y, x - middle.x);
    const corners = hips.toSorted((a, b) => bearing(a) - bearing(b));
    const edge = this.size / 90;
    const outline = corners.map(({ x, y }) => new THREE.Vector2(x, y));
    const shape =
      hips.length < 3
        ? new THREE.SphereGeometry(6 * edge)
        : new THREE.ExtrudeGeometry(new THREE.Shape(outline), {
            depth: edge,
            bevelSize: edge,
            bevelThickness: edge,
          });
    const body = solid(shape.translate(0, 0, middle.z - edge / 2), material);
    const forward = new THREE.Vector3(...this.robot.forward);
    const head = solid(new THREE.SphereGeometry(2.2 * edge, 16, 12), headMaterial);
    const front = Math.max(0, ...hips.map((hip) => hip.dot(forward)));
    head.position
      .copy(forward)
      .multiplyScalar(0.9 * front)
      .setZ(middle.z + 2 * edge);
    this.body.add(body, head);
  }
}
