/** The Web Worker. All that is slow happens here, one job at a time, so that the page never waits. */

import { expose } from "comlink";
import type { Passage } from "../core/copies/passages";
import { coverStory, type Route } from "../core/cover";
import { type Details, type ErrorName, StegaError } from "../core/errors";
import { hideFor, type Progress } from "../core/hiding";
import { type AddressBook, sealed, unsealed } from "../core/keys/address_book";
import type { Room } from "../core/keys/address_book/room";
import { stretch } from "../core/keys/passphrase";
import { holdersOf, type Lock, recipientOf, type Seal, type Source } from "../core/keys/plain";
import { checkDevice, loadModel, type Model } from "../core/model";
import type { Contents } from "../core/packing";
import { type OpenedPart, revealWith } from "../core/revealing";
import type { Options } from "../core/story/options";
import { voicesOf } from "../core/story/voices";
import { Download, type Loading } from "./download";
import { prepare } from "./preparing";
import type { Listing } from "./shelf";

/** An error crosses as its name, and never with a message that could quote a user's text. */
export type Outcome<T> = { value: T } | { error: ErrorName | "Unexpected"; details: Details };

let model: Model | undefined;
let current = new AbortController();

/** Lets a Cancel in. A timer would be throttled while the tab is hidden. */
const turn = new MessageChannel();
const nextTurn = () =>
  new Promise((resolve) => {
    turn.port1.onmessage = resolve;
    turn.port2.postMessage(null);
  });

async function job<T>(work: () => Promise<T>): Promise<Outcome<T>> {
  current = new AbortController();
  try {
    return { value: await work() };
  } catch (error) {
    if (error instanceof StegaError) return { error: error.name, details: error.details };
    const short = error instanceof RangeError && /alloc|memory/i.test(error.message);
    return { error: short ? "OutOfMemory" : "Unexpected", details: {} };
  }
}

/** Drops a report while the page is still busy with the last, so that they never pile up. */
function paced<Given extends unknown[]>(report: (...given: Given) => unknown) {
  let busy = false;
  return (...given: Given) => {
    if (busy) return;
    busy = true;
    void Promise.resolve(report(...given)).finally(() => (busy = false));
  };
}

/** A voice crosses as a copy, and the model keeps its work on a voice only for the same object. */
function known({ voice, begin }: Options): Options {
  const own = voicesOf(voice.language).find(({ style }) => style === voice.style);
  return { voice: own ?? voice, begin };
}

function loaded(): Model {
  if (!model) throw new StegaError("ModelUnavailable");
  return model;
}

const jobs = {
  /** Says whether the browser kept it. A device that can't run it is told first. */
  download: (site: string, listing: Listing, report: (progress: Loading) => void) =>
    job(async () => {
      await checkDevice(listing.bytes);
      return new Download(site, listing, current.signal, report).toShelf();
    }),

  /** Says whether the browser kept it. */
  load: (site: string, listing: Listing, report: (progress: Loading) => void) =>
    job(async () => {
      const download = new Download(site, listing, current.signal, report);
      model = await loadModel(download.pieces(), listing);
      model.engine.beforePass = async () => {
        await nextTurn();
        current.signal.throwIfAborted();
      };
      return download.kept;
    }),

  prepare: (options: Options, room?: Room) => job(() => prepare(loaded(), known(options), room)),

  hide: (seal: Seal, contents: Contents, options: Options, report: Progress) =>
    job(() => hideFor(loaded(), recipientOf(seal), contents, known(options), paced(report))),

  decoy: (route: Route, options: Options, report: Progress) =>
    job(() => coverStory(loaded(), route, known(options), paced(report))),

  reveal: (
    locks: Lock[],
    text: string,
    unread: Passage[] | undefined,
    earlier: OpenedPart<Source>[],
    report: (share: number) => void,
  ) =>
    job(() => revealWith(loaded(), locks.flatMap(holdersOf), text, unread, paced(report), earlier)),

  seal: (book: AddressBook, passphrase: string) => job(() => sealed(book, passphrase)),

  unseal: (text: string, passphrase: string) => job(() => unsealed(text, passphrase)),

  /** Argon2id, for a passcode. */
  stretch: (folded: string, salt: Uint8Array) => job(() => stretch(folded, salt)),

  cancel() {
    current.abort(new StegaError("Cancelled"));
  },
};

export type Jobs = typeof jobs;

expose(jobs);
