/** Adding a contact, and one contact's safety words. */

import { useSignal } from "@preact/signals";
import { equalBytes } from "../../core/bytes";
import { adding, without } from "../../core/contacts/book";
import { type Card, cardLine, keyOf, parseCard, safetyWords } from "../../core/contacts/cards";
import { Form, TextBox } from "../parts/Field";
import { Notice, Trouble } from "../parts/Notice";
import { closeSheet, Sheet } from "../parts/Sheet";
import { attempt } from "../parts/Work";
import { sheet, tab, writing } from "../session";
import { book, changeBook } from "../storage";
import { t } from "../words";

export function AddContact({ card }: { card?: Card }) {
  const [name, line] = [useSignal(""), useSignal(card ? cardLine(card) : "")];
  const trouble = useSignal<unknown>(undefined);
  async function add() {
    const given = parseCard(line.value);
    await changeBook((old) => adding(old, name.value, given));
    const added = book.value?.contacts.find((contact) => equalBytes(contact.card.key, given.key));
    sheet.value = added && { kind: "contact", name: added.name };
  }
  return (
    <Sheet title={t("Add a contact")}>
      <Form onSubmit={() => attempt(trouble, add)}>
        <TextBox label={t("Name")} value={name} />
        <TextBox label={t("Their card")} value={line} rows={3} placeholder="stega1…" />
        <Trouble error={trouble.value} />
        <button type="submit" class="primary">
          {t("Add")}
        </button>
      </Form>
    </Sheet>
  );
}

export function ContactDetails({ name }: { name: string }) {
  const [removing, trouble] = [useSignal(false), useSignal<unknown>(undefined)];
  const [identity, contact] = [
    book.value?.identity,
    book.value?.contacts.find((one) => one.name === name),
  ];
  if (!identity || !contact) return null;
  function writeTo() {
    writing.reader.value = name;
    tab.value = "write";
    closeSheet();
  }
  async function remove() {
    await changeBook((old) => without(old, name));
    closeSheet();
  }
  function pressRemove({ detail }: MouseEvent) {
    // The second click of a double click confirms nothing.
    if (removing.value && detail <= 1) void attempt(trouble, remove);
    removing.value = true;
  }
  return (
    <Sheet title={name}>
      <h3>{t("Safety words")}</h3>
      <ol class="words" dir="ltr" lang="en">
        {safetyWords(keyOf(identity), contact.card.key).map((word, index) => (
          <li key={index}>{word}</li>
        ))}
      </ol>
      <p class="hint">
        {t(
          "Compare these in person or on a call. If theirs differ, someone swapped a card: remove this contact.",
        )}
      </p>
      <Trouble error={trouble.value} />
      {removing.value && <Notice>{t("Without their card, you can’t read their stories.")}</Notice>}
      <div class="actions">
        <button type="button" class="primary" onClick={writeTo}>
          {t("Write to them")}
        </button>
        <button type="button" class="danger" onClick={pressRemove}>
          {removing.value ? t("Yes, remove") : t("Remove")}
        </button>
      </div>
    </Sheet>
  );
}
