/** From a story to its secret. */

import { effect } from "@preact/signals";
import { proxy } from "comlink";
import { useMemo } from "preact/hooks";
import { equalBytes, textOf, utf8 } from "../../core/bytes";
import { type Card, parseCard } from "../../core/contacts/cards";
import { StegaError } from "../../core/errors";
import { foldPassphrase } from "../../core/keys";
import { checkText } from "../../core/limits";
import { PASSPHRASE_KEY } from "../../core/passphrase";
import { at, sortedBy } from "../../core/sequences";
import type { Lock } from "../../worker/main";
import type { Listing } from "../../worker/shelf";
import { labelled } from "../contacts";
import { isBusy, loaded, run } from "../jobs";
import { listings, nameOf, readers } from "../models";
import { Form, TextBox } from "../parts/Field";
import { Trouble } from "../parts/Notice";
import { Passphrase } from "../parts/Passphrase";
import { attempt, CopyButton, DownloadNote, Result, Submit } from "../parts/Work";
import { reading, type Revealed, sheet } from "../session";
import { save } from "../sharing";
import { book } from "../storage";
import { Refusal } from "../troubles";
import { megabytes, t, tn } from "../words";

const { story, passphrase, revealed, untried, trouble } = reading;

// A secret must never seem to belong to another story.
effect(() => {
  if (typeof story.value === "string") revealed.value = trouble.value = undefined;
  untried.value = [];
});

async function reveal(models: Listing[]): Promise<void> {
  const [text, phrase, held] = [story.value, passphrase.value, book.value];
  const contacts = held?.contacts ?? [];
  untried.value = [];
  if (!text.trim()) throw new Refusal(() => t("Paste a story first."));
  checkText(text);
  if (!held && !phrase.trim()) {
    throw new Refusal(() =>
      t(
        "Type the passphrase. A story from a contact needs your card, which is not in this browser: import its backup in Contacts.",
      ),
    );
  }
  const locks: Lock[] = held
    ? [{ identity: held.identity, cards: contacts.map(({ card }) => card) }]
    : [];
  const typed = phrase.trim() !== "" || !contacts.length;
  if (typed) locks.push({ passphrase: foldPassphrase(phrase) && phrase });
  if (!models.length) throw new StegaError("ModelUnavailable");

  const opened = await run("read", async (job) => {
    for (const model of sortedBy(models, ({ fingerprint }) => +(fingerprint !== loaded.value))) {
      await job.load(model);
      const report = proxy((done: number) => job.show("working", done < 1 ? done : undefined));
      const contents = await job.call((jobs) => jobs.reveal(text, locks, report));
      if (contents) return contents;
    }
    return undefined;
  });
  if (story.value !== text) return;
  if (!opened) {
    revealed.value = undefined;
    untried.value = listings.value.filter((model) => ![...models, ...readers()].includes(model));
    throw new StegaError(typed ? "WrongPassphrase" : "NotFromContact");
  }
  const { secret, mended, key } = opened;
  const contact = key === PASSPHRASE_KEY ? undefined : at(labelled(held), key >> 1).label;
  revealed.value = { secret, mended, contact, own: key % 2 === 0 };
}

/** None if the bytes are not a text that a box can show. */
function asText(secret: Uint8Array): string | undefined {
  const text = textOf(secret);
  return equalBytes(utf8(text), secret) && !/[^\P{Cc}\t\n\r]/u.test(text) ? text : undefined;
}

function asCard(secret: Uint8Array): Card | undefined {
  try {
    return parseCard(secret);
  } catch {
    return undefined;
  }
}

function verdictOn({ contact, own, mended }: Revealed): string {
  const source =
    contact === undefined
      ? t("Opened with the passphrase.")
      : own
        ? t("You wrote this to {name}.", { name: contact })
        : t("From {name}.", { name: contact });
  return mended ? `${source} ${t("The copy was damaged, but the secret is exact.")}` : source;
}

function Secret() {
  const found = isBusy("read") ? undefined : revealed.value;
  const [text, card] = useMemo(
    () => (found ? [asText(found.secret), asCard(found.secret)] : []),
    [found],
  );
  function placeholder() {
    if (!found) return t("If the story hides something for you, it will appear here.");
    if (card) return t("It is someone’s card.");
    return tn("It is a file of {n} byte.", "It is a file of {n} bytes.", found.secret.length);
  }
  return (
    <Result
      label={t("Secret")}
      text={text ?? ""}
      placeholder={placeholder()}
      verdict={found && verdictOn(found)}
    >
      {found && (
        <div class="actions">
          {card && (
            <button
              type="button"
              class="primary"
              onClick={() => (sheet.value = { kind: "add", card })}
            >
              {t("Add a contact")}
            </button>
          )}
          {text && <CopyButton text={text} />}
          <button type="button" onClick={() => save(text ? "note.txt" : "note.bin", found.secret)}>
            {t("Save as a file")}
          </button>
          <button type="button" onClick={() => (story.value = "")}>
            {t("Clear")}
          </button>
        </div>
      )}
    </Result>
  );
}

export function Read() {
  const hasContacts = !!book.value?.contacts.length;
  return (
    <div class="columns">
      <Form look="card" onSubmit={() => attempt(trouble, () => reveal(readers()))}>
        <TextBox
          label={t("Story")}
          value={story}
          rows={8}
          placeholder={t("Paste the whole story here.")}
        />
        <Passphrase
          value={passphrase}
          hint={hasContacts && t("A story from a contact needs none.")}
        />
        <DownloadNote model={readers()[0]} owner="read" trouble={trouble} />
        <Trouble error={trouble.value} />
        {untried.value.length > 0 && (
          <div class="notice">
            <p>{t("Or it may be by a writer that you haven’t downloaded.")}</p>
            <div class="links">
              {untried.value.map((model) => (
                <button
                  key={model.fingerprint}
                  type="button"
                  class="link"
                  onClick={() => void attempt(trouble, () => reveal([model]))}
                >
                  {t("Try “{writer}”: {size}", {
                    writer: nameOf(model),
                    size: megabytes(model.bytes),
                  })}
                </button>
              ))}
            </div>
          </div>
        )}
        <Submit owner="read" label={t("Reveal")} working={t("Reading…")} />
      </Form>
      <Secret />
    </div>
  );
}
