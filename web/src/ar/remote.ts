import { type ErrorCode, invalid, TarsusError } from "../error.js";
import type { Service } from "./service.js";

export interface Question {
  id: number;
  method: keyof Service;
  values: unknown[];
}

export interface Answer {
  id: number;
  result?: unknown;
  failure?: { code: ErrorCode; message: string };
}

function startWorker(): Worker {
  try {
    // Bundlers recognise just this form.
    return new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  } catch {
    // A worker must have the page's origin, but may import from a CDN.
    const code = `import ${JSON.stringify(import.meta.resolve("./worker.js"))};`;
    const url = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    const worker = new Worker(url, { type: "module" });
    URL.revokeObjectURL(url);
    return worker;
  }
}

/** A `Service` in a worker of its own. */
export class Remote {
  private readonly worker = startWorker();
  private readonly waiting = new Map<
    number,
    { resolve(result: never): void; reject(error: Error): void }
  >();
  private nextId = 0;
  private ending: Error | undefined;

  constructor() {
    this.worker.onmessage = ({ data: { id, result, failure } }: MessageEvent<Answer>) => {
      const caller = this.waiting.get(id);
      this.waiting.delete(id);
      if (failure) caller?.reject(new TarsusError(failure.code, failure.message));
      else caller?.resolve(result as never);
    };
    this.worker.onerror = ({ message }) => {
      this.end(
        new TarsusError(
          "io",
          `the tracking worker failed: ${message || "its script did not load"}`,
        ),
      );
    };
  }

  /** Bitmaps among the values are handed over, not copied. */
  call<Method extends keyof Service>(
    method: Method,
    ...values: Parameters<Service[Method]>
  ): Promise<Awaited<ReturnType<Service[Method]>>> {
    return new Promise((resolve, reject) => {
      if (this.ending) throw this.ending;
      const question: Question = { id: this.nextId++, method, values };
      this.worker.postMessage(
        question,
        question.values.filter((value) => value instanceof ImageBitmap),
      );
      this.waiting.set(question.id, { resolve, reject });
    });
  }

  /** Ends the worker, and fails every call that is waiting or comes later. */
  end(why: Error = invalid("the session has stopped")): void {
    this.worker.terminate();
    this.ending ??= why;
    for (const caller of this.waiting.values()) caller.reject(why);
    this.waiting.clear();
  }
}
