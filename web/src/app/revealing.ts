/** From a paste to every secret in it, or to the reason why there is none. */

import { effect } from "@preact/signals";
import { proxy } from "comlink";
import type { AddressBook } from "../core/contacts/book";
import { StegaError } from "../core/errors";
import { foldPassphrase } from "../core/keys";
import { checkText } from "../core/limits";
import { PASSPHRASE_KEY } from "../core/passphrase";
import type { Cause, Contents } from "../core/scanning";
import { at, sortedBy } from "../core/sequences";
import type { Lock } from "../worker/main";
import type { Listing } from "../worker/shelf";
import { labelled } from "./contacts";
import { cancel, isBusy, loaded, run } from "./jobs";
import { listings, readers } from "./models";
import { reading, type Revealed } from "./session";
import { book } from "./storage";
import { nothingFound, Refusal } from "./troubles";
import { t } from "./words";

const { story, passphrase, found, untried, trouble } = reading;

// A secret must never seem to belong to another story.
effect(() => {
  if (typeof story.value === "string") found.value = trouble.value = undefined;
  untried.value = [];
  cancel("read");
});

function locksFor(held: AddressBook | undefined, phrase: string): Lock[] {
  if (!held && !phrase.trim()) {
    throw new Refusal(() =>
      t(
        "Type the passphrase. A story from a contact needs your card, which is not in this browser: import its backup in Contacts.",
      ),
    );
  }
  const cards = held?.contacts.map(({ card }) => card) ?? [];
  const locks: Lock[] = held ? [{ identity: held.identity, cards }] : [];
  if (phrase.trim() || !cards.length) locks.push({ passphrase: foldPassphrase(phrase) && phrase });
  return locks;
}

function attributed({ secret, mended, key }: Contents, held?: AddressBook): Revealed {
  const contact = key === PASSPHRASE_KEY ? undefined : at(labelled(held), key >> 1).label;
  return { secret, mended, contact, own: key % 2 === 0 };
}

/** A chat may hold stories by several models, so each reads it. What one finds is shown at once. */
export async function reveal(models: Listing[]): Promise<void> {
  if (isBusy("read")) return;
  const [text, phrase, held, earlier] = [story.value, passphrase.value, book.value, found.value];
  untried.value = [];
  if (!text.trim()) throw new Refusal(() => t("Paste a story first."));
  checkText(text);
  const locks = locksFor(held, phrase);
  if (!models.length) throw new StegaError("ModelUnavailable");

  const causes: Cause[] = [];
  found.value = undefined;
  await run("read", async (job) => {
    for (const model of sortedBy(models, ({ fingerprint }) => +(fingerprint !== loaded.value))) {
      await job.load(model);
      const report = proxy((done: number) => job.show("working", done < 1 ? done : undefined));
      const { secrets, incomplete, cause } = await job.call((jobs) =>
        jobs.reveal(text, locks, report),
      );
      causes.push(cause);
      if (!secrets.length && !incomplete.length) continue;
      found.value = {
        secrets: [...(found.value?.secrets ?? []), ...secrets.map((one) => attributed(one, held))],
        incomplete: [...(found.value?.incomplete ?? []), ...incomplete],
      };
    }
  }).catch((error: unknown) => {
    // A reading that did not end takes nothing away.
    if (story.value === text && !isBusy("read")) found.value ??= earlier;
    throw error;
  });
  if (found.peek()) return;
  untried.value = listings.value.filter((model) => ![...models, ...readers()].includes(model));
  throw nothingFound(causes, locks.some((lock) => "passphrase" in lock) ? phrase : undefined);
}
