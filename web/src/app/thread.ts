/** A Web Worker, as the page calls it. */

import source from "built/worker.txt";
import { type Remote, wrap } from "comlink";
import { StegaError } from "../core/errors";
import type { Jobs, Outcome } from "../worker/main";

export type Call<T> = (jobs: Remote<Jobs>) => Promise<Outcome<T>>;

const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));

export class Thread {
  /** False once it has been stopped, or has failed. */
  alive = true;
  private readonly worker = new Worker(address);
  private readonly jobs = wrap<Jobs>(this.worker);
  /** Rejects the calls that wait, since a worker that has ended never answers. */
  private readonly waiting = new Set<(error: Error) => void>();

  constructor() {
    this.worker.onerror = () => this.stop(new Error("the worker failed"));
  }

  async call<T>(ask: Call<T>): Promise<T> {
    const outcome = await new Promise<Outcome<T>>((resolve, reject) => {
      this.waiting.add(reject);
      void ask(this.jobs)
        .then(resolve, reject)
        .finally(() => this.waiting.delete(reject));
    });
    if ("value" in outcome) return outcome.value;
    throw outcome.error === "Unexpected"
      ? new Error()
      : new StegaError(outcome.error, outcome.details);
  }

  /** The running call soon throws `Cancelled`. */
  cancel(): void {
    void this.jobs.cancel();
  }

  /** The only sure way to give its memory back. */
  stop(error: Error = new StegaError("Cancelled")): void {
    this.alive = false;
    this.worker.terminate();
    for (const reject of this.waiting) reject(error);
  }
}

/** A phone that sleeps stops the work. */
export async function awake<T>(work: () => Promise<T>): Promise<T> {
  const lock = "wakeLock" in navigator ? navigator.wakeLock.request().catch(() => null) : null;
  try {
    return await work();
  } finally {
    void lock?.then((held) => held?.release());
  }
}
