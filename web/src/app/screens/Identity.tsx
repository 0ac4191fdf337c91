/** Making one's card, and the cards that a restore has replaced. */

import { useSignal } from "@preact/signals";
import type { AddressBook } from "../../core/keys/address_book";
import { labelled } from "../contacts";
import { Confirm } from "../parts/Confirm";
import { Notice, Trouble } from "../parts/Notice";
import { attempt } from "../parts/Work";
import { type Books, switchingBack, withoutFormer } from "../restoring";
import { sheet } from "../session";
import { changeBooks, makeBook } from "../storage";
import { listOf, t } from "../words";

/** A browser that has evicted a key looks like one that never had any, so the user must say. */
export function NoCard() {
  const trouble = useSignal<unknown>(undefined);
  return (
    <>
      <p>{t("There is no card in this browser. You need one to have contacts.")}</p>
      <p class="hint">
        {t(
          "If you had one, import its backup: a browser may erase what a page has stored, and a new card can’t read stories written to the old one.",
        )}
      </p>
      <Trouble error={trouble.value} />
      <div class="actions">
        <button type="button" class="primary" onClick={() => void attempt(trouble, makeBook)}>
          {t("Make a new card")}
        </button>
        <button type="button" onClick={() => (sheet.value = { kind: "import" })}>
          {t("Import a backup")}
        </button>
      </div>
    </>
  );
}

export function contactsOf(book: AddressBook): string {
  if (!book.contacts.length) return t("It has no contacts.");
  return t("Its contacts: {names}.", {
    names: listOf(labelled(book).map(({ label }) => label)),
  });
}

export function FormerCard({ book }: { book: AddressBook }) {
  const [deleting, trouble] = [useSignal(false), useSignal<unknown>(undefined)];
  function apply(edit: (books: Books, book: AddressBook) => Books) {
    deleting.value = false;
    void attempt(trouble, () => changeBooks((books) => edit(books, book)));
  }
  return (
    <section class="card">
      <h2>{t("An earlier card of yours")}</h2>
      <p class="hint">{contactsOf(book)}</p>
      <Trouble error={trouble.value} />
      {deleting.value ? (
        <>
          <Notice>
            {t("Without a backup of this card, stories written to it will never open again.")}
          </Notice>
          <Confirm
            label={t("Yes, remove")}
            onConfirm={() => apply(withoutFormer)}
            onCancel={() => (deleting.value = false)}
          />
        </>
      ) : (
        <div class="actions">
          <button type="button" onClick={() => apply(switchingBack)}>
            {t("Switch back to it")}
          </button>
          <button type="button" class="danger" onClick={() => (deleting.value = true)}>
            {t("Remove")}
          </button>
        </div>
      )}
    </section>
  );
}
