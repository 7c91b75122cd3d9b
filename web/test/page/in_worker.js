/* global URL, Worker */

window.feet = new Promise((resolve, reject) => {
  const worker = new Worker(new URL("./both.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }) => resolve(data);
  worker.onerror = ({ message }) => reject(new Error(message));
});
