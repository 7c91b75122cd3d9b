// The program's jobs, on files in memory.

import type { Handle, Reply } from "../message.js";
import { type Engine, engineFor, type Progress, reporting } from "./engine.js";
import type * as native from "./native.js";

/** Whole files under their names, with slashes between folders. */
export type Files = native.FileSet["files"];

export interface Finished<Report> {
  /** What `--json` prints, in camel case. */
  readonly report: Report;
  /** The files that the job wrote. */
  readonly written: Files;
}

async function run<Report extends { output: string } | { outputs: readonly { path: string }[] }>(
  files: Files,
  onProgress: Progress["onProgress"],
  start: (engine: Engine, held: Handle<"MemoryFiles">) => Reply<Report>,
): Promise<Finished<Report>> {
  const engine = await engineFor(files);
  const held = engine.checked(engine.call.files_create(engine.send({ files })));
  try {
    const report = engine.take(reporting(onProgress, () => start(engine, held)));
    const names = "outputs" in report ? report.outputs.map(({ path }) => path) : [report.output];
    const written = engine.take(engine.call.files_read(held, engine.send({ names })));
    return { report, written: written.files };
  } finally {
    engine.call.release(held);
  }
}

/** As `tarsus compress`. */
export function compress(
  files: Files,
  { onProgress, ...job }: native.CompressJob & Progress,
): Promise<Finished<native.CompressReport>> {
  return run(files, onProgress, (engine, held) => engine.call.run_compress(held, engine.send(job)));
}

/** As `tarsus convert`. */
export function convert(
  files: Files,
  job: native.ConvertJob,
): Promise<Finished<native.ConvertReport>> {
  return run(files, undefined, (engine, held) => engine.call.run_convert(held, engine.send(job)));
}

/** As `tarsus pack`. The file that `graph` names holds JSON, since TOML is not read here. */
export function pack(
  files: Files,
  { onProgress, ...job }: native.PackJob & Progress,
): Promise<Finished<native.PackReport>> {
  return run(files, onProgress, (engine, held) => engine.call.run_pack(held, engine.send(job)));
}

/** As `tarsus retarget`. A `map` is given as pairs, since TOML is not read here. */
export function retarget(
  files: Files,
  { onProgress, ...job }: native.RetargetJob & Progress,
): Promise<Finished<native.RetargetReport>> {
  return run(files, onProgress, (engine, held) => engine.call.run_retarget(held, engine.send(job)));
}
