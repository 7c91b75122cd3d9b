#!/usr/bin/env node
// `npx tarsus-motion pack`: the program's command of that name, for those who have no compiler.

/// <reference types="node" />

import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

import { TarsusError } from "../error.js";
import { type Files, pack } from "./jobs.js";
import type { PackJob, PackReport } from "./native.js";

const usage = `Usage: tarsus-motion pack MODEL [CLIPS...] -o OUT.glb [OPTIONS]

Packs a model and its clips into one small GLB for the web. Inputs are glTF, VRM, FBX, BVH or
.tarsus files, or folders of them.

  -o, --output FILE        The .glb or .vrm file to write
  --error LENGTH           How far any vertex may be off at any time; 1mm for a person
  --graph FILE             A graph to store with the clips, in TOML or JSON
  --clips NAME             A clip to keep, once for each; by default all
  --rig FILE               The file that gives the rest pose, skins and meshes
  --unit LENGTH            A source's unit, such as cm
  --trim-start             Remove the still time before each clip's first key
  --effort fast            Search less for a smaller file
  --no-locomotion          Leave out foot contacts and root motion
  --no-unused-attributes   Leave out texture coordinates and tangents that no material uses
  --json                   Print the report as JSON`;

const flags = {
  output: { type: "string", short: "o" },
  error: { type: "string" },
  graph: { type: "string" },
  clips: { type: "string", multiple: true },
  rig: { type: "string" },
  effort: { type: "string" },
  unit: { type: "string" },
  "trim-start": { type: "boolean" },
  locomotion: { type: "boolean" },
  "unused-attributes": { type: "boolean" },
  json: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

const sources = /\.(glb|gltf|vrma?|fbx|bvh|dae|ozz)$/i;
const images = /\.(png|jpe?g|webp|tga|bmp)$/i;

/** As the module names files: with slashes, and no step that leads up. */
const nameOf = (file: string): string => path.resolve(file).replaceAll(path.sep, "/");

/** Those in and below a folder, but for hidden ones and packages. */
function filesIn(folder: string, wanted: RegExp, depth: number): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
    if (entry.isDirectory()) return depth > 0 ? filesIn(file, wanted, depth - 1) : [];
    return wanted.test(entry.name) ? [file] : [];
  });
}

/** The files beside a source that it may name. The module decides which of them it may read. */
function linkedBy(file: string, bytes: Buffer): string[] {
  const folder = path.dirname(file);
  if (/\.fbx$/i.test(file))
    return filesIn(folder, images, 2).filter((image) => bytes.includes(path.basename(image)));
  const isGlb = bytes.length >= 20 && bytes.toString("latin1", 0, 4) === "glTF";
  const json = isGlb ? bytes.subarray(20, 20 + bytes.readUInt32LE(12)) : bytes;
  return [...json.toString().matchAll(/"uri"\s*:\s*("(?!data:)(?:[^"\\]|\\.)*")/g)]
    .flatMap(([, quoted]) => {
      const uri = JSON.parse(quoted) as string;
      return [uri, unescape(uri)].map((name) => path.join(folder, name));
    })
    .filter((linked) => statSync(linked, { throwIfNoEntry: false })?.isFile());
}

function readSources(inputs: readonly string[]): Files {
  const files: Record<string, Uint8Array> = {};
  for (const input of inputs) {
    for (const file of statSync(input).isDirectory() ? filesIn(input, sources, 64) : [input]) {
      const bytes = (files[nameOf(file)] = readFileSync(file));
      for (const linked of linkedBy(file, bytes)) files[nameOf(linked)] = readFileSync(linked);
    }
  }
  return files;
}

/** The module reads no TOML. */
async function readGraph(file: string): Promise<Uint8Array> {
  const text = new TextDecoder().decode(readFileSync(file));
  if (text.trimStart().startsWith("{")) return Buffer.from(text);
  const { parse } = await import("smol-toml");
  try {
    return Buffer.from(JSON.stringify(parse(text)));
  } catch (error) {
    throw new TarsusError("bad-input", `${file}: ${(error as Error).message}`);
  }
}

function writeWhole(file: string, bytes: Uint8Array): void {
  const folder = mkdtempSync(path.join(path.dirname(file), ".tarsus-"));
  try {
    writeFileSync(path.join(folder, "packed"), bytes);
    renameSync(path.join(folder, "packed"), file);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function refuseToReplace(output: string, files: Files): void {
  const old = statSync(output, { throwIfNoEntry: false, bigint: true });
  for (const name of old ? Object.keys(files) : []) {
    const { dev, ino } = statSync(name, { bigint: true });
    if (dev === old?.dev && ino === old.ino)
      throw new TarsusError("invalid-argument", `${output}: the output would replace an input`);
  }
}

function summary(output: string, report: PackReport): string {
  const length = (metres: number): string => `${Number((metres * 1000).toPrecision(3))} mm`;
  return (
    `${output}: ${report.bytes.toLocaleString("en")} bytes, ${report.joints} joints, ` +
    `${report.clips.length} clips${report.hasGraph ? ", a graph" : ""}, verified within ` +
    `${length(report.errorBound)}, of which the meshes take up to ${length(report.meshError)}`
  );
}

/** A message of the module, with options as flags and files from the current folder. */
function respelt(message: string): string {
  return message
    .replaceAll(`${nameOf(".")}/`, "")
    .replace(/'([a-zA-Z]+)'/g, (quoted, name: string) => {
      const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
      return flag in flags ? `--${flag}` : quoted;
    });
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    options: flags,
    allowPositionals: true,
    allowNegative: true,
  });
  if (values.help) return console.log(usage);
  const [command, ...inputs] = positionals;
  const { output, graph, rig } = values;
  if (command !== "pack" || inputs.length === 0 || output === undefined)
    throw new TarsusError("invalid-argument", `give a command, a model and -o\n\n${usage}`);

  const files = { ...readSources(rig === undefined ? inputs : [...inputs, rig]) };
  if (graph !== undefined) files[nameOf(graph)] = await readGraph(graph);
  refuseToReplace(output, files);
  const job: PackJob = {
    inputs: inputs.map(nameOf),
    output: path.basename(output),
    error: values.error,
    graph: graph && nameOf(graph),
    clips: values.clips,
    rig: rig && nameOf(rig),
    effort: values.effort as PackJob["effort"],
    unit: values.unit,
    trimStart: values["trim-start"],
    locomotion: values.locomotion,
    unusedAttributes: values["unused-attributes"],
  };
  const { report, written } = await pack(files, job);
  writeWhole(output, written[report.output]);
  for (const note of report.notes) console.error(`note: ${respelt(note)}`);
  console.log(values.json ? JSON.stringify({ ...report, output }) : summary(output, report));
}

main().catch(({ code, message }: { code?: string; message: string }) => {
  console.error(`error: ${respelt(message)}`);
  process.exitCode = code === "invalid-argument" || code?.startsWith("ERR_PARSE_ARGS") ? 2 : 1;
});
