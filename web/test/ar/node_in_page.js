// As much of node's modules as lets a page run a file of tests, through an import map.

/* global XMLHttpRequest */

export const tests = [];
export const test = (name, run) => tests.push({ name, run });
export const { URL } = globalThis;

export function readFileSync(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.overrideMimeType("text/plain; charset=x-user-defined");
  request.send();
  return Uint8Array.from(request.responseText, (byte) => byte.charCodeAt(0));
}

function ok(value, message = "it is not so") {
  if (!value) throw new Error(message);
}

const spelt = (value) =>
  JSON.stringify(value, (_, part) =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort()) : part,
  );

function expectFailure(error, expected) {
  const fields = expected instanceof RegExp ? { message: expected } : expected;
  ok(error, `it did not fail with ${Object.values(fields)}`);
  for (const [name, value] of Object.entries(fields))
    ok(value.test?.(error[name]) ?? value === error[name], `${name} is ${error[name]}`);
}

export default {
  ok,
  equal: (a, b, message) => ok(Object.is(a, b), message ?? `${a} is not ${b}`),
  deepEqual: (a, b) => ok(spelt(a) === spelt(b), `${spelt(a)} is not ${spelt(b)}`),
  match: (text, pattern) => ok(pattern.test(text), `${text} does not match ${pattern}`),
  rejects: async (promise, expected) =>
    expectFailure(
      await promise.then(
        () => undefined,
        (error) => error,
      ),
      expected,
    ),
  throws(run, expected) {
    try {
      run();
    } catch (error) {
      return expectFailure(error, expected);
    }
    expectFailure(undefined, expected);
  },
};
