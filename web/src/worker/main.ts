/** The Web Worker. All that is slow happens here, one job at a time, so that the page never waits. */

import { expose } from "comlink";
import { type AddressBook, sealed, unsealed } from "../core/contacts/book";
import type { Card, Identity } from "../core/contacts/cards";
import { contactKeys } from "../core/contacts/letters";
import { type Details, type ErrorName, StegaError } from "../core/errors";
import { hide } from "../core/hiding";
import { loadModel, type Model } from "../core/model";
import { passphraseKeys } from "../core/passphrase";
import type { Request } from "../core/request";
import type { KeySource } from "../core/rowless";
import { openAll } from "../core/scanning";
import { Download, type Loading } from "./download";
import type { Listing } from "./shelf";

export type Lock = { passphrase: string } | { identity: Identity; cards: Card[] };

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

function loaded(): Model {
  if (!model) throw new StegaError("ModelUnavailable");
  return model;
}

const keysOf = (lock: Lock) =>
  "passphrase" in lock ? passphraseKeys(lock.passphrase) : contactKeys(lock.identity, lock.cards);

const jobs = {
  /** Says whether the browser kept it. */
  load: (site: string, listing: Listing, report: (progress: Loading) => void) =>
    job(async () => {
      const download = new Download(site, listing, current.signal, report);
      model = await loadModel(download.pieces());
      model.engine.beforePass = async () => {
        await nextTurn();
        current.signal.throwIfAborted();
      };
      return download.kept;
    }),

  hide: (request: Request, lock: Lock, report: (share: number, texts: string[]) => void) =>
    job(() => hide(loaded(), keysOf(lock), request, paced(report))),

  /** One reading of the text serves every lock. */
  reveal: (text: string, locks: Lock[], report: (share: number) => void) =>
    job(() => {
      const sources = locks.map(keysOf);
      const keys: KeySource["keys"] = async (...given) =>
        (await Promise.all(sources.map((source) => source.keys(...given)))).flat();
      return openAll(loaded(), { keys }, text, paced(report));
    }),

  seal: (book: AddressBook, passphrase: string) => job(() => sealed(book, passphrase)),

  unseal: (text: string, passphrase: string) => job(() => unsealed(text, passphrase)),

  cancel() {
    current.abort(new StegaError("Cancelled"));
  },
};

export type Jobs = typeof jobs;

expose(jobs);
