/** The queue for the worker that holds the model. Jobs take turns, and only the user cancels one. */

import { computed, effect, signal, untracked } from "@preact/signals";
import { proxy } from "comlink";
import { StegaError } from "../core/errors";
import type { Room } from "../core/keys/address_book/room";
import type { Options } from "../core/story/options";
import type { Loading } from "../worker/download";
import type { Listing } from "../worker/shelf";
import { downloaded, downloadOf, isKept, SITE, takeStock, unkept } from "./downloads";
import { erased } from "./storage";
import { awake, type Call, Thread } from "./thread";

export interface Status {
  stage: Loading["stage"] | "waiting" | "working";
  /** None where it can't be known. */
  share?: number;
}

/** The owner of the one job that no screen shows. */
const PREPARING = "preparing";

/** The jobs that run or wait, by the screen that shows each. */
const unfinished = signal<ReadonlyMap<string, Job>>(new Map());
/** The fingerprint of the model in the worker's memory. */
export const loaded = signal<string | undefined>(undefined);

let thread: Thread | undefined;
/** The one whose turn it is. It may have been cancelled, and not yet have let go. */
let current: Job | undefined;
let queue: Promise<unknown> = Promise.resolve();

function stopThread(): void {
  thread?.stop();
  thread = loaded.value = undefined;
}

export class Job {
  readonly status = signal<Status>({ stage: "waiting" });
  private readonly cancelled = new AbortController();
  private endTurn?: () => void;

  get live(): boolean {
    return !this.cancelled.signal.aborted;
  }

  show(stage: Status["stage"], share?: number): void {
    this.status.value = { stage, share };
  }

  async call<T>(ask: Call<T>): Promise<T> {
    await this.takeTurn();
    const own = (thread ??= new Thread());
    try {
      return await own.call(ask);
    } finally {
      if (!own.alive && own === thread) stopThread();
      this.cancelled.signal.throwIfAborted();
    }
  }

  /** The model stays until this job ends or loads another. */
  async load(model: Listing): Promise<void> {
    const isLoaded = () => loaded.peek() === model.fingerprint;
    if (!isLoaded() && !isKept(model)) await this.awaitDownload(model);
    await this.takeTurn();
    if (!isLoaded()) {
      stopThread();
      this.show("loading");
      let done = false;
      const report = proxy(({ stage, share }: Loading) => {
        if (!done) this.show(stage, share);
      });
      try {
        unkept.value = !(await this.call((jobs) => jobs.load(SITE, model, report)));
        loaded.value = model.fingerprint;
      } catch (error) {
        stopThread();
        throw error;
      } finally {
        done = true;
        await takeStock();
      }
    }
    this.show("working");
  }

  cancel(): void {
    if (current === this) thread?.cancel();
    this.cancelled.abort(new StegaError("Cancelled"));
  }

  letGo(): void {
    if (current === this) current = undefined;
    this.endTurn?.();
    this.endTurn = undefined;
  }

  private async takeTurn(): Promise<void> {
    if (current !== this) {
      const before = queue;
      queue = Promise.all([before, new Promise<void>((resolve) => (this.endTurn = resolve))]);
      this.show("waiting");
      await this.unlessCancelled(before);
      // eslint-disable-next-line @typescript-eslint/no-this-alias
      current = this;
      this.show("working");
    }
    this.cancelled.signal.throwIfAborted();
  }

  /** Others have the worker meanwhile. */
  private async awaitDownload(model: Listing): Promise<void> {
    this.cancelled.signal.throwIfAborted();
    this.letGo();
    const done = downloaded(model, this);
    const unfollow = effect(() => this.show("downloading", downloadOf(model)?.share));
    await this.unlessCancelled(done).finally(unfollow);
  }

  private unlessCancelled(waited: Promise<unknown>): Promise<unknown> {
    const { signal: cancelled } = this.cancelled;
    return new Promise((resolve, reject) => {
      cancelled.throwIfAborted();
      cancelled.addEventListener("abort", () => reject(new StegaError("Cancelled")));
      waited.then(resolve, reject);
    });
  }
}

export const statusOf = (owner: string): Status | undefined =>
  unfinished.value.get(owner)?.status.value;

export const isBusy = (owner: string): boolean => unfinished.value.has(owner);

/** Whether no job of the user's runs or waits. */
export const idle = computed(() => [...unfinished.value.keys()].every((one) => one === PREPARING));

function drop(owner: string): void {
  unfinished.value = new Map([...unfinished.peek()].filter(([other]) => other !== owner));
}

export function cancel(owner: string): void {
  const job = unfinished.peek().get(owner);
  job?.cancel();
  if (job) drop(owner);
}

/** Cancels every job and ends the worker, whose memory holds the last secret. */
export function stopJobs(): void {
  [...unfinished.peek().keys()].forEach(cancel);
  stopThread();
}

/**
 * A cancelled job throws `Cancelled`, once the worker has let go of it. So does a second job of
 * one owner, at once: Enter in a form must not throw away the work that it began.
 */
export async function run<T>(owner: string, work: (job: Job) => Promise<T>): Promise<T> {
  if (unfinished.peek().has(owner) || erased.peek()) throw new StegaError("Cancelled");
  const job = new Job();
  unfinished.value = new Map(unfinished.peek()).set(owner, job);
  try {
    return await awake(() => work(job));
  } finally {
    job.letGo();
    if (job.live) drop(owner);
  }
}

/** One call that needs no model, in a worker of its own, so that it waits for no job. */
export async function aside<T>(ask: Call<T>): Promise<T> {
  const own = new Thread();
  return own.call(ask).finally(() => own.stop());
}

/** What to prepare when the running preparation ends. */
let next: Parameters<typeof prepare> | undefined;

/** Does the part of a hide that needs no secret, while the user types. It never downloads. */
export function prepare(writer: Listing, options: Options, room?: Room): void {
  untracked(() => {
    next = isBusy(PREPARING) ? [writer, options, room] : undefined;
    if (next || !idle.value || !isKept(writer)) return;
    run(PREPARING, async (job) => {
      await job.load(writer);
      if (idle.value && !next) await job.call((jobs) => jobs.prepare(options, room));
    }).then(
      () => next && prepare(...next),
      () => undefined, // The user's own job will meet the same failure, and show it.
    );
  });
}

effect(() => {
  if (erased.value) stopJobs();
});
