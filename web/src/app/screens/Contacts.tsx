/** One's own card, and the list of contacts. */

import { useSignal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { encode } from "uqr";
import { type Card, cardBytes, cardLine, cardOf } from "../../core/contacts/cards";
import { chosen } from "../models";
import { Field } from "../parts/Field";
import { Icon } from "../parts/Icon";
import { Notice, Trouble } from "../parts/Notice";
import { attempt, CopyButton } from "../parts/Work";
import { sheet, tab, writing } from "../session";
import { book, changeBook, lasting, persist } from "../storage";
import { locale, t } from "../words";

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
    writing.file.value = { name: t("Your card"), bytes: cardBytes(card) };
    writing.reader.value = "";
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
  const names = (book.value?.contacts ?? [])
    .map(({ name }) => name)
    .sort(new Intl.Collator(locale.value).compare);
  return (
    <section class="card">
      <h2>{t("Contacts")}</h2>
      {names.length ? (
        <ul class="rows">
          {names.map((name) => (
            <li key={name}>
              <button type="button" onClick={() => (sheet.value = { kind: "contact", name })}>
                <bdi>{name}</bdi>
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
  const trouble = useSignal<unknown>(undefined);
  useEffect(() => {
    if (!book.value) void attempt(trouble, () => changeBook((fresh) => fresh).then(persist));
  }, [trouble]);
  const [identity, model] = [book.value?.identity, chosen.value];
  const card = useMemo(
    () => identity && model && cardOf(identity, model.fingerprint),
    [identity, model],
  );
  return (
    <>
      <Trouble error={trouble.value} />
      <div class="columns">
        <List />
        {card && <OwnCard card={card} />}
      </div>
    </>
  );
}
