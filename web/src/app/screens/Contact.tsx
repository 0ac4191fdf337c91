/** Meeting a contact: one's own card, theirs, and the words that show neither was swapped. */

import { useSignal } from "@preact/signals";
import { adding } from "../../core/keys/address_book";
import {
  type Card,
  cardLine,
  keyOf,
  parseCard,
  safetyWords,
} from "../../core/keys/address_book/cards";
import type { Conversation } from "../conversations";
import { ownCard } from "../models";
import { go, goOn } from "../navigation";
import { offered, take } from "../offers";
import { Code } from "../parts/Code";
import { Confirm } from "../parts/Confirm";
import { Button, TextBox } from "../parts/Field";
import { Form } from "../parts/Form";
import { Frame } from "../parts/Frame";
import { PausedButton } from "../parts/PausedButton";
import { PasscodeOffer } from "../parts/Reminders";
import { book, changeOrMakeBook } from "../storage";
import { contactId } from "../store/records";
import { t } from "../words";
import { removeContact } from "./Details";

function OwnCard() {
  if (ownCard.value) return <Code label={t("Your card")} line={cardLine(ownCard.value)} />;
  if (book.value) return null;
  // A browser that has evicted a key looks like one that never had any, so the user must say.
  return (
    <Form submit={t("Make my card")} onSubmit={() => changeOrMakeBook()}>
      <p class="hint">
        {t(
          "If you had one, paste its backup on the first screen: a new card can’t read stories written to the old one.",
        )}
      </p>
    </Form>
  );
}

export function Cards() {
  const line = useSignal("");
  const next = () => take({ kind: "addContact", card: parseCard(line.value) }, goOn);
  return (
    <Frame title={t("New contact")}>
      <section class="card">
        <h2>{t("Give them your card")}</h2>
        <p class="hint">
          {t(
            "Each of you needs the other’s. A card is not secret, but it shows that you use this page.",
          )}
        </p>
        <OwnCard />
      </section>
      <section class="card">
        <h2>{t("Take theirs")}</h2>
        <Button label={t("Scan")} onClick={() => go("scan")} />
        <Form quiet submit={t("Continue")} onSubmit={next}>
          <TextBox label={t("Their card")} value={line} rows={2} placeholder={"stega1…\u200e"} />
        </Form>
      </section>
      <PasscodeOffer />
    </Frame>
  );
}

export function AddContact({ card }: { card: Card }) {
  const known = book.value?.contacts.find((one) => String(one.card.key) === String(card.key));
  const name = useSignal(known?.name ?? "");
  async function add() {
    await changeOrMakeBook((old) => adding(old, name.value, card));
    goOn("safety", book.value && contactId(book.value, card.key));
    offered.value = undefined;
  }
  return (
    <Frame title={t("New contact")} look="card">
      <Form submit={t("Add")} onSubmit={add}>
        <p>{t("Whose card is this?")}</p>
        <TextBox label={t("Name")} value={name} />
      </Form>
    </Frame>
  );
}

export function Safety({ to }: { to: Conversation }) {
  if (to.kind !== "contact") return null;
  return (
    <Frame title={t("Safety words")}>
      <section class="card">
        <p>
          {t(
            "Compare these with {name}, in person or on a call. They see them once they add your card.",
            {
              name: to.name,
            },
          )}
        </p>
        <ol class="words" dir="ltr" lang="en">
          {safetyWords(keyOf(to.book.identity), to.contact.card.key).map((word, index) => (
            <li key={index}>{word}</li>
          ))}
        </ol>
        <PausedButton
          look="primary"
          label={t("They are the same")}
          onClick={() => goOn("conversation", to.id)}
        />
        <Confirm
          label={t("They differ")}
          warning={t("Then someone swapped a card. Remove this contact, and swap cards again.")}
          answer={t("Yes, remove")}
          onConfirm={() => removeContact(to.id)}
        />
      </section>
      <section class="card">
        <h2>{t("Give them your card")}</h2>
        <OwnCard />
      </section>
    </Frame>
  );
}
