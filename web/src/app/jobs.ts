/** The page's side of the worker. Jobs take turns, and only the user cancels one. */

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
  stage: Loading["stage"] | "waiting" | "working";
  /** None where it can't be known. */
  share?: number;
}

/** The jobs that run or wait, by the screen that shows each. */
const unfinished = signal<ReadonlyMap<string, Job>>(new Map());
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
/** The one whose turn it is. It may have been cancelled, and not yet have let go. */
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
  readonly status = signal<Status>({ stage: "waiting" });

  constructor(private readonly owner: string) {}

  get live(): boolean {
    return unfinished.value.get(this.owner) === this;
  }

  show(stage: Status["stage"], share?: number): void {
    this.status.value = { stage, share };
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

export const statusOf = (owner: string): Status | undefined =>
  unfinished.value.get(owner)?.status.value;

export const isBusy = (owner: string): boolean => unfinished.value.has(owner);

function drop(owner: string): void {
  unfinished.value = new Map([...unfinished.peek()].filter(([other]) => other !== owner));
}

export function cancel(owner: string): void {
  if (!unfinished.peek().has(owner)) return;
  if (current && current === unfinished.peek().get(owner)) void running?.jobs.cancel();
  drop(owner);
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

/**
 * A cancelled job throws `Cancelled`, once the worker has let go of it. So does a second job of
 * one owner, at once: Enter in a form must not throw away the work that it began.
 */
export async function run<T>(owner: string, work: (job: Job) => Promise<T>): Promise<T> {
  if (isBusy(owner)) throw new StegaError("Cancelled");
  const job = new Job(owner);
  unfinished.value = new Map(unfinished.value).set(owner, job);
  const result = queue.then(() => {
    if (!job.live) throw new StegaError("Cancelled");
    current = job;
    job.show("working");
    return awake(() => work(job));
  });
  queue = result.catch(() => undefined);
  try {
    return await result;
  } finally {
    if (job.live) drop(owner);
  }
}

effect(() => {
  if (erased.value) {
    unfinished.value = new Map();
    stop();
  }
});
