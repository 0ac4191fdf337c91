/** The site's models, and their downloads. Each runs in a worker of its own, beside the jobs. */

import { computed, effect, signal } from "@preact/signals";
import { proxy } from "comlink";
import { StegaError } from "../core/errors";
import type { Loading } from "../worker/download";
import {
  addressesOn,
  discard,
  fetchListings,
  keepListings,
  keptListings,
  type Listing,
  openShelf,
  shareIn,
  wishAddress,
} from "../worker/shelf";
import { erased, persist } from "./storage";
import { awake, Thread } from "./thread";

export const SITE = new URL(".", location.href).href;

/** How long a first visit waits for the list of models before it shows, in milliseconds. */
const FIRST_WAIT = 2000;

/** Of a model that is begun and not whole. */
export interface DownloadState {
  model: Listing;
  stage: "downloading" | "paused" | "failed";
  share: number;
  error?: unknown;
}

interface Transfer {
  thread: Thread;
  /** Rejects if it fails or is paused. */
  done: Promise<void>;
  /** The jobs that wait for it. */
  waiters: Set<{ live: boolean }>;
}

export const listings = signal<Listing[]>([]);
export const listing = signal<"pending" | "failed" | "ready">("pending");
/** Whether the browser has refused to keep a model. */
export const unkept = signal(false);

/** These three are by fingerprint. */
const keptShares = signal<Partial<Record<string, number>>>({});
const states = signal<Partial<Record<string, DownloadState>>>({});
const transfers = new Map<string, Transfer>();

const otherTabs = new BroadcastChannel("tales-downloads");

export const isKept = (model: Listing): boolean => keptShares.value[model.fingerprint] === 1;

export function downloadOf(model: Listing): DownloadState | undefined {
  const [state, share = 0] = [states.value[model.fingerprint], keptShares.value[model.fingerprint]];
  if (share === 1) return undefined;
  if (state) return { ...state, share: Math.max(state.share, share) };
  return share ? { model, stage: "paused", share } : undefined;
}

export const downloads = computed(() => listings.value.flatMap((model) => downloadOf(model) ?? []));

function show(model: Listing, state?: Omit<DownloadState, "model">): void {
  states.value = { ...states.peek(), [model.fingerprint]: state && { model, ...state } };
}

/** Opening the shelf makes it, which must not follow an erasure. */
const shelf = async (): Promise<Cache | undefined> => (erased.peek() ? undefined : openShelf());

/** Gives the addresses of all that is kept. */
export async function takeStock(): Promise<Set<string>> {
  const addresses = await addressesOn(await shelf());
  keptShares.value = Object.fromEntries(
    listings.peek().map((model) => [model.fingerprint, shareIn(addresses, SITE, model)]),
  );
  return addresses;
}

async function setWanted(model: Listing, wanted: boolean): Promise<void> {
  const [cache, address] = [await shelf(), wishAddress(SITE, model)];
  await (wanted ? cache?.put(address, new Response()) : cache?.delete(address))?.catch(() => null);
}

async function transfer(model: Listing, thread: Thread): Promise<void> {
  let failure: Omit<DownloadState, "model"> | undefined;
  const report = proxy(({ share }: Loading) => {
    if (thread.alive) show(model, { stage: "downloading", share });
  });
  show(model, { stage: "downloading", share: 0 });
  try {
    const call = thread.call((jobs) => jobs.download(SITE, model, report));
    const [isWhole] = await Promise.all([call, setWanted(model, true)]);
    unkept.value = !isWhole;
    // Pieces that can't be completed would only take the room that the keys need.
    await (isWhole ? setWanted(model, false) : discard(SITE, model).catch(() => undefined));
    persist();
  } catch (error) {
    if (error instanceof StegaError && error.name === "Cancelled") {
      throw new StegaError("ModelUnavailable");
    }
    failure = { stage: "failed", share: 0, error };
    throw error;
  } finally {
    thread.stop();
    await takeStock();
    transfers.delete(model.fingerprint);
    show(model, failure);
    otherTabs.postMessage({});
  }
}

function begin(model: Listing): Transfer {
  let running = transfers.get(model.fingerprint);
  if (!running) {
    const thread = new Thread();
    running = { thread, done: awake(() => transfer(model, thread)), waiters: new Set() };
    running.done.catch(() => undefined); // Its state has the error.
    transfers.set(model.fingerprint, running);
  }
  return running;
}

/** Starts or resumes a download. It goes on after a reload, until it is whole or paused. */
export function download(model: Listing): void {
  if (!isKept(model) && !erased.peek()) begin(model);
}

/** For a job. It also ends if the browser has no room, and the job then reads from the site. */
export function downloaded(model: Listing, job: { live: boolean }): Promise<void> {
  const { done, waiters } = begin(model);
  waiters.add(job);
  return done;
}

export const isAwaited = ({ fingerprint }: Listing): boolean =>
  [...(transfers.get(fingerprint)?.waiters ?? [])].some(({ live }) => live);

/** The worker stops itself, so that no piece is put on the shelf after this. */
async function halt(model: Listing): Promise<void> {
  const running = transfers.get(model.fingerprint);
  running?.thread.cancel();
  await running?.done.catch(() => undefined);
  show(model);
}

export async function pause(model: Listing): Promise<void> {
  otherTabs.postMessage({ halted: model });
  await halt(model);
  await setWanted(model, false);
}

/** Deletes a model from this browser, whole or half done. */
export async function remove(model: Listing): Promise<void> {
  await pause(model);
  await discard(SITE, model);
  unkept.value = false;
  await takeStock();
  otherTabs.postMessage({});
}

/** Takes a list, and goes on with the downloads that were neither finished nor paused. */
async function adopt(list: Listing[]): Promise<void> {
  if (JSON.stringify(list) !== JSON.stringify(listings.peek())) listings.value = list;
  const addresses = await takeStock();
  listing.value = "ready";
  for (const model of list) if (addresses.has(wishAddress(SITE, model))) download(model);
}

/** Asks the site. Whatever it answers, a list that is here already stays good. */
async function askSite(): Promise<void> {
  if (!listings.peek().length) listing.value = "pending";
  try {
    const offered = await fetchListings(SITE);
    if (!erased.peek()) await adopt(await keepListings(SITE, offered));
  } catch {
    if (!listings.peek().length) listing.value = "failed";
  }
}

/** It waits for the site only on a first visit, and then briefly. */
export async function startModels(): Promise<void> {
  const kept = listings.peek().length ? listings.peek() : await keptListings(SITE);
  if (kept.length) await adopt(kept);
  const listed = askSite();
  if (kept.length) return;
  await Promise.race([listed, new Promise((resolve) => setTimeout(resolve, FIRST_WAIT))]);
}

addEventListener("online", () => void askSite());

otherTabs.onmessage = ({ data }: MessageEvent<{ halted?: Listing }>) => {
  void (data.halted ? halt(data.halted) : takeStock());
};

effect(() => {
  if (erased.value) for (const { thread } of transfers.values()) thread.stop();
});
