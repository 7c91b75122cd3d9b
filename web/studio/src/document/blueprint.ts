import { stringify } from "smol-toml";
import {
  type LinkDescription,
  PoseSolver,
  Robot,
  type RobotDesign,
  type RobotDescription,
  type RobotPose,
} from "tarsus-motion/robots";
import { Quaternion, Vector3 } from "three";
import { linkPosition } from "../figures/robot-model.js";

/** Half the body's length, half its width at the corners and between them, and a leg's parts. */
export const DIMENSIONS = ["side", "front", "middle", "coxa", "femur", "tibia"] as const;
export type Dimensions = Record<(typeof DIMENSIONS)[number], number>;

const PARTS = ["coxa", "femur", "tibia"] as const;

/** A robot as it was given, from which others of other dimensions are made. */
export class Blueprint {
  /** In metres. One that the robot lacks is 0. */
  readonly dimensions: Dimensions;
  /** At rest. */
  private readonly pose: RobotPose;
  private readonly legs: { hip: Vector3; lengths: number[]; isCorner: boolean }[];

  static async load(source: RobotDesign | RobotDescription): Promise<Blueprint> {
    return new Blueprint(await Robot.open(source), source);
  }

  private constructor(
    readonly robot: Robot,
    private readonly source: RobotDesign | RobotDescription,
  ) {
    const pose = new PoseSolver(robot).placeLinks(robot.joints.map(({ rest }) => rest));
    this.pose = pose;
    // A design's linkage adds a second point at the knee.
    const isDistinct = (point: Vector3, i: number, all: Vector3[]) =>
      "links" in source || i !== 3 || point.distanceTo(all[2]) > 1e-6;
    const limbs = robot.legs.map(({ points }) =>
      points.map((link) => linkPosition(pose, link)).filter(isDistinct),
    );
    const [along, across] = this.facesX ? (["x", "y"] as const) : (["y", "x"] as const);
    const side = Math.max(0, ...limbs.map(([hip]) => Math.abs(hip[along])));
    // A hip of three joints, as a humanoid has, leaves no link that is the femur.
    const isJointed = robot.legs.some(({ joints }) => joints.length > 4);
    this.legs = limbs.map((points) => ({
      hip: points[0],
      lengths: PARTS.map((_, i) =>
        isJointed ? 0 : (points.at(i + 1)?.distanceTo(points[i]) ?? 0),
      ),
      isCorner: Math.abs(points[0][along]) >= 0.9 * side,
    }));
    const width = (isCorner: boolean) =>
      Math.max(
        0,
        ...this.legs.map((leg) => (leg.isCorner === isCorner ? Math.abs(leg.hip[across]) : 0)),
      );
    const [coxa = 0, femur = 0, tibia = 0] = this.legs.at(0)?.lengths ?? [];
    this.dimensions = { side, front: width(true), middle: width(false), coxa, femur, tibia };
  }

  private get facesX(): boolean {
    const [x, y] = this.robot.forward;
    return Math.abs(x) >= Math.abs(y);
  }

  /** Every leg changes in the same proportion. */
  resized(wanted: Partial<Dimensions>): Promise<Robot> {
    const ratio = (key: keyof Dimensions) =>
      wanted[key] === undefined ? 1 : wanted[key] / this.dimensions[key];
    if (DIMENSIONS.every((key) => ratio(key) === 1)) return Promise.resolve(this.robot);
    const changes = this.legs.map(({ isCorner }) => {
      const level = [ratio("side"), ratio(isCorner ? "front" : "middle")];
      return {
        hip: new Vector3(...(this.facesX ? level : level.toReversed()), 1),
        parts: PARTS.map(ratio),
      };
    });
    const { source } = this;
    return Robot.open(
      "links" in source ? this.withLinks(source, changes) : this.withLegs(source, changes),
    );
  }

  /** A file for the program, with the gaits that this one came with. */
  toml(robot: Robot): string | undefined {
    const gait = "gait" in this.source && this.source.gait;
    return robot.toml && robot.toml + (gait ? `\n${stringify({ gait })}\n` : "");
  }

  private withLegs(design: RobotDesign, changes: LegChange[]): RobotDesign {
    const text = (metres: number) => `${(1000 * metres).toFixed(3)}mm`;
    const leg = [design.leg].flat().map((given, i) => {
      const { hip, lengths } = this.legs[i];
      const [coxa, femur, tibia] = lengths.map((length, part) =>
        text(length * changes[i].parts[part]),
      );
      const mount = hip.clone().multiply(changes[i].hip).toArray().map(text);
      return { ...given, coxa, femur, tibia, mount };
    });
    return { ...design, leg };
  }

  private withLinks(robot: RobotDescription, changes: LegChange[]): RobotDescription {
    const links = robot.links.map((link) => ({ ...link }));
    const stretch = (link: number, by: Vector3) =>
      (links[link].position = new Vector3(...(links[link].position ?? [])).multiply(by).toArray());
    this.robot.legs.forEach(({ points }, leg) => {
      stretch(points[0], changes[leg].hip);
      changes[leg].parts.slice(0, points.length - 1).forEach((ratio, part) => {
        for (let link = points[part + 1]; link > points[part]; link = links[link].parent)
          stretch(link, new Vector3().setScalar(ratio));
      });
    });
    return { ...robot, links: this.withShapes(links, changes) };
  }

  /** Shapes stretch as the body does, or along the part of a leg that they are fixed to. */
  private withShapes(links: LinkDescription[], changes: LegChange[]): LinkDescription[] {
    const { pose } = this;
    const corner = changes.find((_, leg) => this.legs[leg].isCorner)?.hip;
    const stretches = new Map<number, (point: Vector3) => Vector3>();
    if (corner) stretches.set(0, (point) => point.multiply(corner));
    this.robot.legs.forEach(({ points }, leg) => {
      changes[leg].parts.slice(0, points.length - 1).forEach((ratio, part) => {
        const along = linkPosition(pose, points[part + 1]).sub(linkPosition(pose, points[part]));
        along.normalize();
        stretches.set(points[part], (point) =>
          point.addScaledVector(along, (ratio - 1) * point.dot(along)),
        );
      });
    });
    const feet = new Set(this.robot.legs.map(({ points }) => points.at(-1)));
    return links.map((link, i) => {
      const inherited = !link.joint && !feet.has(i) && stretches.get(link.parent);
      if (inherited) stretches.set(i, inherited);
      const stretch = stretches.get(i);
      if (!stretch) return link;
      const turn = new Quaternion().fromArray([...pose.links.subarray(7 * i + 3, 7 * i + 7)]);
      const back = turn.clone().invert();
      const moved = (point: readonly number[]) =>
        stretch(new Vector3(...point).applyQuaternion(turn))
          .applyQuaternion(back)
          .toArray();
      return {
        ...link,
        shapes: link.shapes?.map((shape) => ({ ...shape, points: shape.points.map(moved) })),
      };
    });
  }
}

interface LegChange {
  hip: Vector3;
  parts: number[];
}
