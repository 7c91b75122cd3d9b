// `tarsus studio`, if that is what serves the page. It does the jobs whose libraries do not build for
// a browser: see src/cli/studio/jobs.hpp.

import type { Files } from "tarsus-motion/compressor";
import { status } from "../shell/status.js";

type Parcel<Head> = Head & { files: Record<string, Uint8Array<ArrayBuffer>> };

/** Tells one run of the program from another. On a static host there is none. */
export const programRun: Promise<string | undefined> = fetch("program.json")
  .then((response) => response.json() as Promise<{ run: string } | null>)
  .then(
    (about) => about?.run,
    () => undefined,
  );

async function parcelFrom<Head>(path: string, request?: RequestInit): Promise<Parcel<Head>> {
  const response = await fetch(path, request).catch(() => undefined);
  if (!response?.ok)
    throw new Error("The program does not answer. Start tarsus studio again; your work is kept.");
  const bytes = new Uint8Array(await response.arrayBuffer());
  let at = bytes.indexOf("\n".charCodeAt(0)) + 1;
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at))) as Head & {
    files: [string, number][];
    error?: string;
  };
  if (head.error) throw new Error(head.error);
  const files = head.files.map(([name, size]) => [name, bytes.slice(at, (at += size))] as const);
  return { ...head, files: Object.fromEntries(files) };
}

/** The file that the program was started with, and those that it refers to. */
export function servedFile(): Promise<
  Parcel<{ input?: string; kind: "clips" | "robot"; options: Record<string, unknown> }>
> {
  return parcelFrom("opened");
}

export async function inProgram<Head>(
  job: "clips" | "robot" | "retarget",
  input: string,
  files: Files,
  options: object,
): Promise<Parcel<Head & { notes: string[] }>> {
  if (!(await programRun)) {
    const what = job === "retarget" ? "Retargeting onto a robot" : `${input}: reading this`;
    throw new Error(
      `${what} needs the tarsus program. Run “tarsus studio --open”, and do it there.`,
    );
  }
  const sizes = Object.entries(files).map(([name, { length }]) => [name, length]);
  const head = `${JSON.stringify({ job, input, options, files: sizes })}\n`;
  const parts = [head, ...Object.values(files)] as BlobPart[];
  const body = new Blob(parts, { type: "application/x-tarsus-parcel" });
  return status.busy(parcelFrom("job", { method: "POST", body }));
}
