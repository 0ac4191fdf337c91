/** The page without its screens: its downloads, jobs and service worker, for tests/web to call. */

import { proxy } from "comlink";
import * as jobs from "../src/app/jobs";
import * as models from "../src/app/models";
import * as offline from "../src/app/offline";
import { erase, recall } from "../src/app/storage";
import { textOf, utf8 } from "../src/core/bytes";
import { cardOf } from "../src/core/keys/address_book/cards";
import { loadModel } from "../src/core/model";
import { at } from "../src/core/sequences";
import { optionsOf } from "../src/core/story/options";
import { Download } from "../src/worker/download";

const identity = new Uint8Array(32).fill(1);
const card = cardOf(new Uint8Array(32).fill(2), "");
const book = { identity, contacts: [{ name: "Bob", card }] };
const ignore = proxy(() => undefined);

const model = (name: string) =>
  at(
    models.listings.value.filter((one) => one.name === name),
    0,
  );

/** A failure is its name. */
const outcome = <T>(work: Promise<T>) => work.catch((error: unknown) => (error as Error).name);

function hide(owner: string, name: string, secret: string, passphrase?: string) {
  const seal = passphrase ? { passphrase } : { identity, card };
  return outcome(
    jobs.run(owner, async (job) => {
      await job.load(model(name));
      const contents = { secret: utf8(secret) };
      const texts = await job.call((worker) => worker.hide(seal, contents, optionsOf(), ignore));
      return texts.join("\n\n\n");
    }),
  );
}

const reveal = (owner: string, name: string, text: string) =>
  outcome(
    jobs.run(owner, async (job) => {
      await job.load(model(name));
      const found = await job.call((worker) =>
        worker.reveal([{ book, today: 0 }], text, undefined, [], ignore),
      );
      return found.secrets.map(({ secret }) => textOf(secret)).join();
    }),
  );

/** One of its own, outside the worker. */
async function engineOf(name: string) {
  const download = new Download(location.href, model(name), new AbortController().signal, ignore);
  return (await loadModel(download.pieces(), model(name))).engine;
}

async function start(): Promise<void> {
  await Promise.all([recall(), models.startModels()]);
  offline.keepOffline();
  Object.assign(globalThis, jobs, models, offline, {
    engineOf,
    erase,
    hide,
    model,
    optionsOf,
    reveal,
  });
  document.getElementById("app")?.append("started");
}

void start();
