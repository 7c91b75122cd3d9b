import { TarsusError } from "../error.js";
import type { Answer, Question } from "./remote.js";
import { Service, type TrackedFrame } from "./service.js";

const service = new Service();

addEventListener("message", async ({ data: { id, method, values } }: MessageEvent<Question>) => {
  try {
    const result: unknown = await Reflect.apply(service[method], service, values);
    const transfer = method === "track" ? [(result as TrackedFrame).bitmap] : [];
    postMessage({ id, result } satisfies Answer, { transfer });
  } catch (error) {
    const code = error instanceof TarsusError ? error.code : "unsupported";
    postMessage({ id, failure: { code, message: (error as Error).message } } satisfies Answer);
  }
});
