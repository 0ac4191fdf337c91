/** A pasted backup: its passphrase, what it will change, and what it did. */

import { useSignal } from "@preact/signals";
import { StegaError } from "../../core/errors";
import type { AddressBook } from "../../core/keys/address_book";
import { aside } from "../jobs";
import { goHome } from "../navigation";
import { Button } from "../parts/Field";
import { Form } from "../parts/Form";
import { Frame } from "../parts/Frame";
import { Notice, Trouble } from "../parts/Notice";
import { Passphrase } from "../parts/Passphrase";
import { PausedButton } from "../parts/PausedButton";
import { type Addition, type Restored, restoring } from "../restoring";
import { attempt } from "../session";
import { change, persist, records } from "../storage";
import { marksOf } from "../store/records";
import { Refusal, withKeyboardHint, wordsFor } from "../troubles";
import { listOf, t } from "../words";

function labelOf({ kind, name }: Addition): string {
  if (kind === "contact") return name;
  return kind === "room" ? t("the room {name}", { name }) : t("a newer key to {name}", { name });
}

const Clashes = ({ additions }: { additions: Addition[] }) =>
  additions
    .filter(({ clash }) => clash)
    .map((one) => (
      <Notice key={one.id}>
        {t("Left out: {name}.", { name: labelOf(one) })} {wordsFor(one.clash)}
      </Notice>
    ));

const fitting = ({ additions }: Restored): Addition[] => additions.filter(({ clash }) => !clash);

function Preview({ backup, onDone }: { backup: AddressBook; onDone: (done: Restored) => void }) {
  const [chosen, trouble] = [useSignal<string[]>([]), useSignal<unknown>(undefined)];
  // What the user agrees to, though another tab may change the books meanwhile.
  const plan = useSignal(restoring(records.peek(), backup)).value;
  const [ids, merges] = [fitting(plan).map(({ id }) => id), plan.kind === "merge"];
  const isWanted = (id: string) => !merges || !ids.includes(id) || chosen.value.includes(id);
  function toggle(id: string) {
    const others = chosen.value.filter((other) => other !== id);
    chosen.value = isWanted(id) ? others : [...others, id];
  }
  async function restore() {
    let done = plan;
    await change((old) => {
      done = restoring(old, backup, isWanted);
      if (done.kind !== plan.kind) {
        throw new Refusal(() => t("Your card has just changed in another tab. Try again."));
      }
      return { ...old, ...done.books, backedUp: [...old.backedUp, ...marksOf(backup)] };
    });
    persist();
    onDone(done);
  }
  const effects = {
    first: t("This restores your card."),
    merge: ids.length
      ? t("This is your own card. Choose what to add: you may have removed some of these.")
      : t("This is your own card, and there is nothing to add."),
    replace: t(
      "This backup is of another card. It will take the place of your card and contacts, which stay in Settings. Your rooms stay.",
    ),
  };
  return (
    <div class="stack">
      <p>{effects[plan.kind]}</p>
      <div>
        {!merges && ids.length > 0 && (
          <p>{t("It adds: {names}.", { names: listOf(fitting(plan).map(labelOf)) })}</p>
        )}
        {merges &&
          fitting(plan).map((one) => (
            <label key={one.id} class="tick">
              <input type="checkbox" checked={isWanted(one.id)} onChange={() => toggle(one.id)} />
              <bdi>{labelOf(one)}</bdi>
            </label>
          ))}
        {merges && ids.length > 1 && (
          <Button look="link" label={t("Choose all")} onClick={() => (chosen.value = ids)} />
        )}
      </div>
      <Clashes additions={plan.additions} />
      <Trouble error={trouble.value} />
      <PausedButton look="primary" label={t("Restore")} onClick={() => attempt(trouble, restore)} />
    </div>
  );
}

function Report({ done }: { done: Restored }) {
  const names = listOf(fitting(done).map(labelOf));
  return (
    <div class="stack">
      <p role="status">
        {t("The backup is restored.")} {names && t("Added: {names}.", { names })}
      </p>
      <Clashes additions={done.additions} />
      <PausedButton look="primary" label={t("Done")} onClick={goHome} />
    </div>
  );
}

export function Restore({ text }: { text: string }) {
  const words = useSignal("");
  const backup = useSignal<AddressBook | undefined>(undefined);
  const done = useSignal<Restored | undefined>(undefined);
  async function unseal() {
    const phrase = words.value;
    backup.value = await aside((jobs) => jobs.unseal(text, phrase)).catch((error: unknown) => {
      const wrong = error instanceof StegaError && error.details.cause === "passphrase";
      throw wrong ? withKeyboardHint(error, phrase) : error;
    });
  }
  return (
    <Frame title={t("Restore a backup")} look="card">
      {done.value ? (
        <Report done={done.value} />
      ) : backup.value ? (
        <Preview backup={backup.value} onDone={(report) => (done.value = report)} />
      ) : (
        <Form submit={t("Continue")} onSubmit={unseal}>
          <Passphrase
            value={words}
            hint={t("Nothing changes until you have seen what it holds.")}
          />
        </Form>
      )}
    </Frame>
  );
}
