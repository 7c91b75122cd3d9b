/** Calls listeners by the name of an event. `Events` maps each name to what they are given. */
export class Emitter<Events> {
  private readonly listeners = new Map<keyof Events, Set<(detail: never) => void>>();

  /** Returns a function that stops listening. */
  on<Name extends keyof Events>(name: Name, listener: (detail: Events[Name]) => void): () => void {
    const listeners = this.listeners.get(name) ?? new Set();
    this.listeners.set(name, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /** Whether anyone listened. A listener that throws is reported, and does not stop the others. */
  protected emit<Name extends keyof Events>(name: Name, detail: Events[Name]): boolean {
    const listeners = [...(this.listeners.get(name) ?? [])];
    for (const listener of listeners) {
      try {
        listener(detail as never);
      } catch (error) {
        reportError(error);
      }
    }
    return listeners.length > 0;
  }
}

/** Settles as `promise` does, or fails at once with the signal's reason. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
