import type { Answer, Question } from "./client.js";
import { jobsReporting } from "./jobs.js";

const answer = (message: Answer) => postMessage(message);
const jobs = jobsReporting((fraction) => answer({ fraction }));
let queue = Promise.resolve();

addEventListener("message", ({ data }: MessageEvent<Question>) => {
  const job = jobs[data.job] as (...inputs: unknown[]) => unknown;
  queue = queue
    .then(async () => answer({ result: await job(...data.inputs) }))
    .catch((error: Error) => answer({ error: error.message }));
});
