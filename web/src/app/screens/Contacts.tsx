/** One's own card, and the list of contacts. */

import { useMemo } from "preact/hooks";
import { encode } from "uqr";
import { hex } from "../../core/bytes";
import { type Card, cardLine, keyOf } from "../../core/keys/address_book/cards";
import { idOf, labelled } from "../contacts";
import { ownCard } from "../models";
import { Field } from "../parts/Field";
import { Icon } from "../parts/Icon";
import { Notice } from "../parts/Notice";
import { CopyButton } from "../parts/Work";
import { sheet, tab, writing } from "../session";
import { book, books, lasting } from "../storage";
import { locale, t } from "../words";
import { FormerCard, NoCard } from "./Identity";

function QrCode({ text }: { text: string }) {
  const { data, size } = useMemo(() => encode(text, { ecc: "M", border: 4 }), [text]);
  const cells = data.flatMap((row, y) =>
    row.map((dark, x) => (dark ? `M${[x, y].join(" ")}h1v1h-1z` : "")),
  );
  return (
    <svg class="qr" viewBox={[0, 0, size, size].join(" ")} role="img" aria-label={t("QR code")}>
      <path d={cells.join("")} />
    </svg>
  );
}

function OwnCard({ card }: { card: Card }) {
  const line = cardLine(card);
  function hideCard() {
    writing.attached.value = "card";
    writing.reader.value = undefined;
    tab.value = "write";
  }
  return (
    <section class="card">
      <Field
        label={t("Your card")}
        hint={t(
          "Swap cards with someone once, and you need no passphrase. A card is not secret, but it shows that you use this page.",
        )}
      >
        {(wiring) => (
          <>
            <QrCode text={line} />
            <textarea {...wiring} class="code" dir="ltr" rows={3} readOnly value={line} />
          </>
        )}
      </Field>
      <div class="actions">
        <CopyButton text={line} />
        <button type="button" onClick={hideCard}>
          {t("Send it in a story")}
        </button>
      </div>
    </section>
  );
}

function List() {
  const collator = new Intl.Collator(locale.value);
  const rows = labelled(book.value).sort((a, b) => collator.compare(a.label, b.label));
  return (
    <section class="card">
      <h2>{t("Contacts")}</h2>
      {rows.length ? (
        <ul class="rows">
          {rows.map(({ contact, label }) => (
            <li key={idOf(contact)}>
              <button
                type="button"
                onClick={() => (sheet.value = { kind: "contact", key: contact.card.key })}
              >
                <bdi>{label}</bdi>
                <Icon name="next" />
              </button>
            </li>
          ))}
        </ul>
      ) : (
        <p class="hint">{t("Nobody yet. Ask a friend for their card, and give them yours.")}</p>
      )}
      <button type="button" class="primary" onClick={() => (sheet.value = { kind: "add" })}>
        {t("Add a contact")}
      </button>
      {lasting.value ? (
        <p class="hint">
          {t(
            "Your card and contacts are kept only in this browser. A backup moves them to another.",
          )}
        </p>
      ) : (
        <Notice>
          {t(
            "This browser keeps nothing. Your card and contacts go when you close the page, unless you back them up.",
          )}
        </Notice>
      )}
      <div class="actions">
        <button type="button" onClick={() => (sheet.value = { kind: "export" })}>
          {t("Export a backup")}
        </button>
        <button type="button" onClick={() => (sheet.value = { kind: "import" })}>
          {t("Import a backup")}
        </button>
      </div>
    </section>
  );
}

export function Contacts() {
  return (
    <div class="columns">
      <div class="stack">
        {book.value ? (
          <List />
        ) : (
          <section class="card">
            <NoCard />
          </section>
        )}
        {books.value.former.map((former, index) => (
          <FormerCard key={[index, hex(keyOf(former.identity))].join()} book={former} />
        ))}
      </div>
      {ownCard.value && <OwnCard card={ownCard.value} />}
    </div>
  );
}
