/** From a paste to every secret in it, or to the reason why there is none. */

import { effect } from "@preact/signals";
import { proxy } from "comlink";
import type { Cause } from "../core/copies/probing";
import { StegaError } from "../core/errors";
import { type AddressBook, labelOf } from "../core/keys/address_book";
import { foldPassphrase } from "../core/keys/passphrase";
import { checkText } from "../core/limits";
import { sortedBy } from "../core/sequences";
import type { Lock } from "../worker/main";
import type { Listing } from "../worker/shelf";
import { cancel, isBusy, loaded, run } from "./jobs";
import { listings } from "./models";
import { type Gathered, reading } from "./session";
import { book } from "./storage";
import { nothingFound, Refusal } from "./troubles";
import { t } from "./words";

const { story, passphrase, found, trouble } = reading;

// A secret must never seem to belong to another story.
effect(() => {
  if (typeof story.value === "string") found.value = trouble.value = undefined;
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
  const locks: Lock[] = held?.contacts.length ? [{ book: held }] : [];
  if (phrase.trim() || !locks.length) locks.push({ passphrase: foldPassphrase(phrase) && phrase });
  return locks;
}

export const hasOpened = (gathered?: Gathered): boolean =>
  !!gathered && gathered.secrets.length + gathered.incomplete.length > 0;

/** The models that might open what is left of the paste. */
export function untried(): Listing[] {
  if (!found.value?.unread.length || isBusy("read")) return [];
  return listings.value.filter((model) => !found.value?.tried.includes(model));
}

/**
 * A chat may hold stories by several models, so each reads what the others left, and what one
 * finds is shown at once. They go on from what has been found `before`.
 */
export async function reveal(models: Listing[], before?: Gathered): Promise<void> {
  if (isBusy("read")) return;
  const [text, phrase, held, earlier] = [story.value, passphrase.value, book.value, found.value];
  if (!text.trim()) throw new Refusal(() => t("Paste a story first."));
  checkText(text);
  const locks = locksFor(held, phrase);
  if (!models.length) throw new StegaError("ModelUnavailable");

  const causes: Cause[] = [];
  found.value = before;
  await run("read", async (job) => {
    for (const model of sortedBy(models, ({ fingerprint }) => +(fingerprint !== loaded.value))) {
      const { secrets = [], incomplete = [], tried = [], unread } = found.value ?? {};
      if (unread?.length === 0) break;
      await job.load(model);
      const report = proxy((done: number) => job.show("working", done < 1 ? done : undefined));
      const more = await job.call((jobs) => jobs.reveal(locks, text, unread, report));
      causes.push(more.cause);
      const named = more.secrets.map(({ key, ...rest }) => {
        return { ...rest, key: key && held && { ...key, contact: labelOf(held, key.contact) } };
      });
      found.value = {
        secrets: sortedBy([...secrets, ...named], ({ start }) => start),
        incomplete: [...incomplete, ...more.incomplete],
        unread: more.unread,
        tried: [...tried, model],
      };
      if (more.unfinished) throw new StegaError("TextTooLarge");
    }
  }).catch((error: unknown) => {
    // A reading that did not end takes nothing away.
    if (story.value === text && !isBusy("read") && !hasOpened(found.value)) found.value = earlier;
    throw error;
  });
  if (hasOpened(found.peek())) return;
  throw nothingFound(causes, locks.some((lock) => "passphrase" in lock) ? phrase : undefined);
}
