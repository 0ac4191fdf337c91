/** Adding a contact, and one contact's safety words. */

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { adding, labelOf, without } from "../../core/keys/address_book";
import {
  type Card,
  cardLine,
  keyOf,
  parseCard,
  safetyWords,
} from "../../core/keys/address_book/cards";
import { withKey } from "../contacts";
import { Confirm } from "../parts/Confirm";
import { Form, TextBox } from "../parts/Field";
import { Notice, Trouble } from "../parts/Notice";
import { closeSheet, Sheet } from "../parts/Sheet";
import { attempt } from "../parts/Work";
import { sheet, tab, writing } from "../session";
import { book, changeBook } from "../storage";
import { t } from "../words";
import { NoCard } from "./Identity";

export function AddContact({ card }: { card?: Card }) {
  const [name, line] = [useSignal(""), useSignal(card ? cardLine(card) : "")];
  const trouble = useSignal<unknown>(undefined);
  async function add() {
    const given = parseCard(line.value);
    await changeBook((old) => adding(old, name.value, given));
    sheet.value = { kind: "contact", key: given.key };
  }
  if (!book.value) {
    return (
      <Sheet title={t("Add a contact")}>
        <NoCard />
      </Sheet>
    );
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

export function ContactDetails({ cardKey }: { cardKey: Uint8Array }) {
  const [removing, trouble] = [useSignal(false), useSignal<unknown>(undefined)];
  const [held, contact] = [book.value, withKey(book.value, cardKey)];
  const gone = !contact;
  useEffect(() => {
    if (gone) closeSheet();
  }, [gone]);
  if (!held || !contact) return null;
  function writeTo() {
    writing.reader.value = contact;
    tab.value = "write";
    closeSheet();
  }
  async function remove() {
    await changeBook((old) => {
      const stored = withKey(old, cardKey);
      return stored ? without(old, stored.name) : old;
    });
  }
  return (
    <Sheet title={labelOf(held, contact.name)}>
      <h3>{t("Safety words")}</h3>
      <ol class="words" dir="ltr" lang="en">
        {safetyWords(keyOf(held.identity), contact.card.key).map((word, index) => (
          <li key={index}>{word}</li>
        ))}
      </ol>
      <p class="hint">
        {t(
          "Compare these in person or on a call. If theirs differ, someone swapped a card: remove this contact.",
        )}
      </p>
      <Trouble error={trouble.value} />
      {removing.value ? (
        <>
          <Notice>{t("Without their card, you can’t read their stories.")}</Notice>
          <Confirm
            label={t("Yes, remove")}
            onConfirm={() => attempt(trouble, remove)}
            onCancel={() => (removing.value = false)}
          />
        </>
      ) : (
        <div class="actions">
          <button type="button" class="primary" onClick={writeTo}>
            {t("Write to them")}
          </button>
          <button type="button" class="danger" onClick={() => (removing.value = true)}>
            {t("Remove")}
          </button>
        </div>
      )}
    </Sheet>
  );
}
