import { parse, stringify, TomlError } from "smol-toml";
import {
  PoseSolver,
  type Preset,
  Robot,
  type RobotDesign,
  type RobotDescription,
} from "tarsus-motion/robots";
import { Vector3 } from "three";
import { linkPosition } from "../../figures/robot-model.js";
import type { Document } from "../../shell/documents.js";

export const PRESETS: readonly Preset[] = ["hexapod", "quadruped", "octopod"];

/** Half the body's length, half its width at the corners and between them, and a leg's parts. */
export const DIMENSIONS = ["side", "front", "middle", "coxa", "femur", "tibia"] as const;
export type Dimensions = Record<(typeof DIMENSIONS)[number], number>;

const PARTS = ["coxa", "femur", "tibia"] as const;

function textOf(bytes: Uint8Array): string {
  const mark = 256 * bytes[0] + bytes[1];
  const encoding = mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes).replace(/\r(?!\n)/g, "\n");
}

export function sourceIn({ kind, name, bytes }: Document): RobotDesign | RobotDescription {
  if (kind === "links") return JSON.parse(textOf(bytes)) as RobotDescription;
  try {
    return parse(textOf(bytes)) as unknown as RobotDesign;
  } catch (error) {
    const line = error instanceof TomlError ? `:${error.line}` : "";
    throw new Error(`${name}${line}: ${(error as Error).message.split("\n")[0]}`);
  }
}

/** A robot as it was given, from which others of other dimensions are made. */
export class Blueprint {
  /** In metres. One that the robot lacks is 0. */
  readonly dimensions: Dimensions;
  private readonly legs: { hip: Vector3; lengths: number[]; isCorner: boolean }[];

  static async load(source: Preset | RobotDesign | RobotDescription): Promise<Blueprint> {
    const robot = await Robot.open(source);
    if (typeof source !== "string") return new Blueprint(robot, source);
    return new Blueprint(robot, parse(robot.toml ?? "") as unknown as RobotDesign);
  }

  private constructor(
    readonly robot: Robot,
    private readonly source: RobotDesign | RobotDescription,
  ) {
    const pose = new PoseSolver(robot).placeLinks(robot.joints.map(({ rest }) => rest));
    // A design's linkage adds a second point at the knee.
    const isDistinct = (point: Vector3, i: number, all: Vector3[]) =>
      "links" in source || i !== 3 || point.distanceTo(all[2]) > 1e-6;
    const limbs = robot.legs.map(({ points }) =>
      points.map((link) => linkPosition(pose, link)).filter(isDistinct),
    );
    const side = Math.max(0, ...limbs.map(([hip]) => Math.abs(hip.x)));
    this.legs = limbs.map((points) => ({
      hip: points[0],
      lengths: PARTS.map((_, i) => points.at(i + 1)?.distanceTo(points[i]) ?? 0),
      isCorner: Math.abs(points[0].x) > 0.9 * side,
    }));
    const width = (isCorner: boolean) =>
      Math.max(0, ...this.legs.map((leg) => (leg.isCorner === isCorner ? Math.abs(leg.hip.y) : 0)));
    const [coxa = 0, femur = 0, tibia = 0] = this.legs.at(0)?.lengths ?? [];
    this.dimensions = { side, front: width(true), middle: width(false), coxa, femur, tibia };
  }

  /** Every leg changes in the same proportion. */
  resized(wanted: Dimensions): Promise<Robot> {
    const ratio = (key: keyof Dimensions) => wanted[key] / this.dimensions[key] || 1;
    if (DIMENSIONS.every((key) => ratio(key) === 1)) return Promise.resolve(this.robot);
    const changes = this.legs.map(({ isCorner }) => ({
      hip: new Vector3(ratio("side"), ratio(isCorner ? "front" : "middle"), 1),
      parts: PARTS.map(ratio),
    }));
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
    return { ...robot, links };
  }
}

interface LegChange {
  hip: Vector3;
  parts: number[];
}
