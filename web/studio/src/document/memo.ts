/**
 * Remembers the last few results of slow work by its inputs, so that every page and every save gets
 * the same one. A result that drops out is given to `free`. A failure is tried again.
 */
export function memo<Inputs extends unknown[], Result>(
  work: (...inputs: Inputs) => Promise<Result>,
  { kept = 2, free }: { kept?: number; free?: (result: Result) => void } = {},
): (...inputs: Inputs) => Promise<Result> {
  let known: { inputs: Inputs; result: Promise<Result> }[] = [];
  return (...inputs) => {
    const entry = known.find((one) => one.inputs.every((input, i) => input === inputs[i])) ?? {
      inputs,
      result: work(...inputs),
    };
    known = [entry, ...known.filter((one) => one !== entry)];
    entry.result.then(
      () => known.splice(kept).forEach(({ result }) => void result.then(free, () => {})),
      () => (known = known.filter((one) => one !== entry)),
    );
    return entry.result;
  };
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
