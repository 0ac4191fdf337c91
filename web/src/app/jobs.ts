/** The page's side of the worker. One job runs at a time, and a new one cancels the last. */

import { effect, signal } from "@preact/signals";
import source from "built/worker.txt";
import { proxy, type Remote, wrap } from "comlink";
import { StegaError } from "../core/errors";
import type { Loading } from "../worker/download";
import type { Jobs, Outcome } from "../worker/main";
import type { Listing } from "../worker/shelf";
import { SITE, takeStock } from "./models";
import { erased, persist } from "./storage";

export interface Status {
  /** The screen that shows it. */
  owner: string;
  stage: Loading["stage"] | "working";
  /** None where it can't be known. */
  share?: number;
}

export const status = signal<Status | undefined>(undefined);
/** The fingerprint of the model in the worker's memory. */
export const loaded = signal<string | undefined>(undefined);
/** Whether the browser refused to keep that model. */
export const unkept = signal(false);

interface Running {
  worker: Worker;
  jobs: Remote<Jobs>;
  /** Rejects if the worker fails, since its calls then never answer. */
  ended: Promise<never>;
}

let running: Running | undefined;
let current: Job | undefined;
let queue: Promise<unknown> = Promise.resolve();
const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));

function start(): Running {
  const worker = new Worker(address);
  const ended = new Promise<never>((_, reject) => {
    worker.onerror = () => {
      if (running?.worker === worker) stop();
      reject(new Error("the worker failed"));
    };
  });
  ended.catch(() => undefined);
  return { worker, jobs: wrap<Jobs>(worker), ended };
}

/** The only sure way to give a model's memory back. */
function stop(): void {
  running?.worker.terminate();
  running = loaded.value = undefined;
}

export class Job {
  constructor(private readonly owner: string) {}

  get live(): boolean {
    return current === this;
  }

  show(stage: Status["stage"], share?: number): void {
    if (this.live) status.value = { owner: this.owner, stage, share };
  }

  async call<T>(ask: (jobs: Remote<Jobs>) => Promise<Outcome<T>>): Promise<T> {
    this.check();
    running ??= start();
    const outcome = await Promise.race([ask(running.jobs), running.ended]);
    this.check();
    if ("value" in outcome) return outcome.value;
    throw outcome.error === "Unexpected"
      ? new Error()
      : new StegaError(outcome.error, outcome.details);
  }

  async load(model: Listing): Promise<void> {
    if (loaded.value !== model.fingerprint) {
      stop();
      this.show("loading");
      let done = false;
      const report = proxy(({ stage, share }: Loading) => {
        if (!done) this.show(stage, share);
      });
      try {
        unkept.value = !(await this.call((jobs) => jobs.load(SITE, model, report)));
        loaded.value = model.fingerprint;
        persist();
      } catch (error) {
        stop();
        throw error;
      } finally {
        done = true;
        await takeStock();
      }
    }
    this.show("working");
  }

  private check(): void {
    if (!this.live) throw new StegaError("Cancelled");
  }
}

export function cancel(): void {
  current = status.value = undefined;
  void running?.jobs.cancel();
}

/** A phone that sleeps stops the work. */
async function awake<T>(work: () => Promise<T>): Promise<T> {
  const lock = "wakeLock" in navigator ? navigator.wakeLock.request().catch(() => null) : null;
  try {
    return await work();
  } finally {
    void lock?.then((held) => held?.release());
  }
}

/** A cancelled job throws `Cancelled`, once the worker has let go of it. */
export async function run<T>(owner: string, work: (job: Job) => Promise<T>): Promise<T> {
  cancel();
  const job = (current = new Job(owner));
  job.show("working");
  const result = queue.then(() => {
    if (!job.live) throw new StegaError("Cancelled");
    return awake(() => work(job));
  });
  queue = result.catch(() => undefined);
  try {
    return await result;
  } finally {
    if (job.live) current = status.value = undefined;
  }
}

effect(() => {
  if (erased.value) {
    cancel();
    stop();
  }
});
