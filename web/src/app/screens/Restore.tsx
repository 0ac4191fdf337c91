/** An opened backup: the question before it changes anything, and the report afterwards. */

import { useSignal } from "@preact/signals";
import { type AddressBook, type Contact, labelOf } from "../../core/keys/address_book";
import { idOf } from "../contacts";
import { Confirm } from "../parts/Confirm";
import { Notice, Trouble } from "../parts/Notice";
import { useAfterPause } from "../parts/pause";
import { closeSheet, Sheet } from "../parts/Sheet";
import { attempt } from "../parts/Work";
import { type Plan, planFor, type Restored, restoring } from "../restoring";
import { sheet } from "../session";
import { book, changeBooks, persist } from "../storage";
import { Refusal, wordsFor } from "../troubles";
import { listOf, t } from "../words";
import { contactsOf } from "./Identity";

async function restore(backup: AddressBook, agreed: Plan["kind"], chosen: Contact[] = []) {
  let report: Restored | undefined;
  await changeBooks((old) => {
    if (planFor(old.current, backup).kind !== agreed)
      throw new Refusal(() => t("Your card has just changed in another tab. Try again."));
    const [books, restored] = restoring(old, backup, chosen);
    report = restored;
    return books;
  });
  persist();
  sheet.value = report && { kind: "restored", backup, report };
}

/** Asks first, unless there is nothing to lose or to choose. */
export async function beginRestore(backup: AddressBook): Promise<void> {
  const plan = planFor(book.value, backup);
  if (plan.kind === "replace" || (plan.kind === "merge" && plan.absent.length))
    sheet.value = { kind: "restore", backup, plan };
  else await restore(backup, plan.kind);
}

function Choose({
  backup,
  absent,
  onAdd,
}: {
  backup: AddressBook;
  absent: Contact[];
  onAdd: (chosen: Contact[]) => void;
}) {
  const chosen = useSignal<Contact[]>([]);
  function toggle(contact: Contact) {
    const others = chosen.value.filter((other) => other !== contact);
    chosen.value = others.length < chosen.value.length ? others : [...others, contact];
  }
  return (
    <>
      <p>{t("These contacts are in the backup, but not here. You may have removed some.")}</p>
      <div>
        {absent.map((contact) => (
          <label key={idOf(contact)} class="tick">
            <input
              type="checkbox"
              checked={chosen.value.includes(contact)}
              onChange={() => toggle(contact)}
            />
            <bdi>{labelOf(backup, contact.name)}</bdi>
          </label>
        ))}
      </div>
      <div class="actions">
        <button type="button" onClick={() => (chosen.value = absent)}>
          {t("Choose all")}
        </button>
        <button type="button" class="primary" onClick={() => onAdd(chosen.value)}>
          {t("Add the chosen")}
        </button>
      </div>
    </>
  );
}

export function RestoreQuestion({ backup, plan }: { backup: AddressBook; plan: Plan }) {
  const trouble = useSignal<unknown>(undefined);
  const agree = (chosen?: Contact[]) =>
    void attempt(trouble, () => restore(backup, plan.kind, chosen));
  return (
    <Sheet title={t("Import a backup")}>
      <Trouble error={trouble.value} />
      {plan.kind === "merge" ? (
        <Choose backup={backup} absent={plan.absent} onAdd={agree} />
      ) : (
        <>
          <p>
            {t("This backup is of another card.")} {contactsOf(backup)}
          </p>
          <Notice>
            {t(
              "It will take the place of your card and contacts. Stories written to your present card won’t open until you switch back, in Contacts.",
            )}
          </Notice>
          <Confirm label={t("Yes, replace")} onConfirm={agree} onCancel={closeSheet} />
        </>
      )}
    </Sheet>
  );
}

export function RestoreReport({ backup, report }: { backup: AddressBook; report: Restored }) {
  const { kind, added, refused } = report;
  const card = {
    first: t("Your card is restored."),
    replace: t("Your card is now the backup’s. The earlier one is kept in Contacts."),
    merge: t("Your card is unchanged."),
  };
  const names = listOf(added.map(({ name }) => labelOf(backup, name)));
  const close = useAfterPause(closeSheet);
  return (
    <Sheet title={t("Backup imported")} close={close}>
      <p role="status">
        {card[kind]} {names ? t("Added: {names}.", { names }) : t("No contact was added.")}
      </p>
      {refused.map(({ contact, error }) => (
        <Notice key={idOf(contact)}>
          {t("{name} was not added.", { name: labelOf(backup, contact.name) })} {wordsFor(error)}
        </Notice>
      ))}
      <button type="button" class="primary" {...close}>
        {t("Done")}
      </button>
    </Sheet>
  );
}
