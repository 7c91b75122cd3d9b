// One clip retargeted onto a robot, by the program.

import { Archive } from "tarsus-motion";
import type { ClipReport, JointPair } from "tarsus-motion/compressor";
import { stemOf } from "../shell/format.js";
import { inWorker } from "../work/client.js";
import type { Rig } from "../work/jobs.js";
import { inProgram } from "../work/program.js";
import { type Baked, type Choices, forget, sourceOf } from "./clips.js";
import type { Bundle } from "./document.js";
import { memo } from "./memo.js";
import { readInProgram } from "./robot.js";

/** The worst of one measure over the clip. */
export interface Worst {
  value: number;
  time: number;
  part: string;
}

type Measure = "pastLimit" | "speed" | "sinking" | "floating" | "sliding" | "overlap" | "flip";

/** As in docs/options.md. */
export interface RobotReport {
  map: JointPair[];
  clips: ClipReport[];
  robotClips: (Record<Measure | "departure", Worst> & { meanDeparture: number })[];
  notes: string[];
}

export interface OnRobot extends Baked {
  report: RobotReport;
}

/** As JSON, so that it can be told from the last. */
function optionsOf({ clip, map = "[]", sourceUp, slow }: Choices, { clips }: Rig): string {
  const { name } = clips.find((one) => one.name === clip) ?? clips[0];
  // The robot's parts are found from its shape.
  const roles = (JSON.parse(map) as JointPair[]).filter(({ role, source }) => role && source);
  const given = roles.map((pair) => ({ ...pair, target: "" }));
  return JSON.stringify({
    clips: [name],
    map: given.length > 0 ? given : undefined,
    source_up: sourceUp,
    slow,
  });
}

async function solve(source: Rig, robot: Bundle, options: string, ending: string, more = {}) {
  const [input, output] = [`${stemOf(source.name)}.glb`, `on the robot.${ending}`];
  const files = { ...robot.files, [input]: await inWorker("glb", source.id, false) };
  const job = { ...robot.options, ...JSON.parse(options), ...more, to: robot.inputs[0], output };
  const answer = await inProgram<{ report: RobotReport }>("retarget", input, files, job as object);
  return { report: answer.report, bytes: answer.files[output] };
}

const solved = memo(
  async (source: Rig, robot: Bundle, options: string): Promise<OnRobot> => {
    const { look } = await readInProgram(
      robot,
      robot.inputs[0],
      JSON.stringify(robot.options ?? {}),
    );
    const { report, bytes } = await solve(source, robot, options, "tarsus");
    const name = `${stemOf(source.name)} on ${robot.name}`;
    const rig = {
      ...(await inWorker("open", name, [name], { [name]: bytes })),
      notes: report.notes,
    };
    const archive = await Archive.open(bytes);
    return { rig, look, bytes, archive, isStored: true, reports: report.clips, report };
  },
  { free: ({ rig }) => forget(rig) },
);

export async function onRobotOf(choices: Choices, robot: Bundle): Promise<OnRobot> {
  const source = await sourceOf(choices);
  if (source.clips.length === 0) throw new Error(`${source.name} has no clip to put on the robot.`);
  return solved(source, robot, optionsOf(choices, source));
}

/** It is solved and verified again, at the rate of that kind of file. */
export async function robotFileOf(choices: Choices, robot: Bundle, ending: string, more = {}) {
  const source = await sourceOf(choices);
  return (await solve(source, robot, optionsOf(choices, source), ending, more)).bytes;
}
