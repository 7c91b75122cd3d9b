// What JavaScript's types cannot promise is made safe here: the module trusts a message's layout.

import { invalid } from "../error.js";
import type { Part, Reply } from "../message.js";
import type { LinkDescription, RobotDescription, Rotation, Vector } from "./description.js";

const JOINT_KINDS = [undefined, "revolute", "prismatic"];

export function vector(from: ArrayLike<number> = [0, 0, 0]): number[] {
  return [Number(from[0]), Number(from[1]), Number(from[2])];
}

export function rotation(from: ArrayLike<number> = [0, 0, 0, 1]): number[] {
  return [...vector(from), Number(from[3])];
}

export function numbers(from: ArrayLike<number>): number[] {
  const all = Array.from(from, Number);
  return [all.length, ...all];
}

export function readVector(reply: Reply): Vector {
  return [reply.number(), reply.number(), reply.number()];
}

export function readRotation(reply: Reply): Rotation {
  return [...readVector(reply), reply.number()];
}

function linkParts({ name, parent, joint, ...link }: LinkDescription): Part[] {
  const kind = JOINT_KINDS.indexOf(joint?.kind);
  if (kind < 0) throw invalid(`link '${name}': a joint is revolute or prismatic`);
  if (!Number.isInteger(parent)) throw invalid(`link '${name}': its parent is an index, or -1`);
  return [
    String(name),
    parent,
    ...vector(link.position),
    ...rotation(link.rotation),
    String(joint?.name ?? ""),
    kind,
    ...vector(joint?.axis ?? [0, 0, 1]),
    ...[joint?.lower ?? -Infinity, joint?.upper ?? Infinity].map(Number),
    Number(joint?.maxSpeed ?? Infinity),
    String(joint?.mimic?.joint ?? ""),
    ...[joint?.mimic?.multiplier ?? 1, joint?.mimic?.offset ?? 0, link.mass ?? 0].map(Number),
    ...vector(link.centreOfMass),
  ];
}

export function linksParts(robot: RobotDescription): Part[] {
  const [links, feet] = [[...robot.links], [...(robot.feet ?? [])]];
  return [
    String(robot.name ?? "robot"),
    ...vector(robot.forward ?? [1, 0, 0]),
    links.length,
    ...links.flatMap(linkParts),
    feet.length,
    ...feet.flatMap(({ link, offset, radius = 0, leg = "" }) => [
      String(link),
      ...vector(offset),
      Number(radius),
      String(leg),
    ]),
    ...numbers(robot.stanceAngles ?? []),
  ];
}
