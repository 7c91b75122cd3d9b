import type { Jobs } from "./jobs.js";

export interface Question {
  job: keyof Jobs;
  inputs: unknown[];
}

export type Answer = { fraction: number } | { result: unknown } | { error: string };

/** Runs jobs in a worker, one after another. */
export class Workshop {
  private readonly worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  private readonly waiting: { resolve(result: never): void; reject(error: Error): void }[] = [];

  /** `progress` is told a fraction, NaN while that is unknown, and nothing once all is done. */
  constructor(private readonly progress: (fraction?: number) => void) {
    this.worker.onmessage = ({ data }: MessageEvent<Answer>) => {
      if ("fraction" in data) return progress(data.fraction);
      const asker = this.waiting.shift();
      progress(this.waiting.length > 0 ? NaN : undefined);
      if ("error" in data) asker?.reject(new Error(data.error));
      else asker?.resolve(data.result as never);
    };
    this.worker.onerror = () => {
      progress();
      for (const asker of this.waiting.splice(0)) asker.reject(new Error("the worker has stopped"));
    };
  }

  run<Name extends keyof Jobs>(
    job: Name,
    ...inputs: Parameters<Jobs[Name]>
  ): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    if (this.waiting.length === 0) this.progress(NaN);
    this.worker.postMessage({ job, inputs } satisfies Question);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  /** What is still running is never answered. */
  close(): void {
    this.worker.terminate();
    this.progress();
  }
}

/** Wraps slow work so that calls made while it runs become one more run after it. */
export function coalesced(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let isStale = false;
  const runUntilFresh = async () => {
    try {
      while (isStale) {
        isStale = false;
        await work().catch((error: unknown) => {
          if (!isStale) throw error;
        });
      }
    } finally {
      running = undefined;
    }
  };
  return () => {
    isStale = true;
    return (running ??= runUntilFresh());
  };
}
