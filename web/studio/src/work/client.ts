import { status } from "../shell/status.js";
import type { Jobs } from "./jobs.js";

export interface Question {
  job: keyof Jobs;
  inputs: unknown[];
}

export type Answer = { fraction: number } | { result: unknown } | { error: string };

const waiting: { resolve(result: never): void; reject(error: Error): void }[] = [];
let worker: Worker | undefined;

function start(): Worker {
  const started = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  started.onmessage = ({ data }: MessageEvent<Answer>) => {
    if ("fraction" in data) return status.advance(data.fraction);
    const asker = waiting.shift();
    if ("error" in data) asker?.reject(new Error(data.error));
    else asker?.resolve(data.result as never);
  };
  started.onerror = () => {
    worker = undefined;
    const error = new Error("The page's worker has stopped. Reload the page; your work is kept.");
    for (const asker of waiting.splice(0)) asker.reject(error);
  };
  return started;
}

/** Runs a job in the worker, after those that were asked for before it. */
export function inWorker<Name extends keyof Jobs>(
  job: Name,
  ...inputs: Parameters<Jobs[Name]>
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  (worker ??= start()).postMessage({ job, inputs } satisfies Question);
  return status.busy(new Promise((resolve, reject) => waiting.push({ resolve, reject })));
}
