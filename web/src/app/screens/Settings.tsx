/** The passcode and the backup, the writer, the page's language, and erasing everything. */

import { signal } from "@preact/signals";
import type { AddressBook } from "../../core/keys/address_book";
import type { Listing } from "../../worker/shelf";
import { chooseModel, chosen, isKept, listings, nameOf, OLDER, remove, smallest } from "../models";
import { go } from "../navigation";
import { Confirm } from "../parts/Confirm";
import { DownloadNote } from "../parts/Downloads";
import { Button, Select } from "../parts/Field";
import { Form } from "../parts/Form";
import { Frame } from "../parts/Frame";
import { Trouble } from "../parts/Notice";
import { Eviction } from "../parts/Reminders";
import { removePasscode } from "../passcode";
import { switchingBack, withoutFormer } from "../restoring";
import { attempt } from "../session";
import {
  book,
  change,
  choices,
  choose,
  erase,
  lasting,
  locked,
  passcodeSalt,
  records,
} from "../storage";
import { listOf, locale, LOCALES, megabytes, t, tn } from "../words";

const trouble = signal<unknown>(undefined);
const erasing = signal(false);

function about(model: Listing): string {
  if (model.name === OLDER) return t("For older stories.");
  if (model.languages.length > 1)
    return tn("Writes {n} language.", "Writes {n} languages.", model.languages.length);
  return model === smallest.value && listings.value.length > 1
    ? t("For older phones. Its English is odder.")
    : t("Writes English.");
}

function Writers() {
  return (
    <fieldset class="card">
      <legend>{t("Writer")}</legend>
      <p class="hint">{t("A small language model that runs on this device.")}</p>
      {listings.value.map((model) => (
        <div key={model.fingerprint} class="line">
          <label class="tick grow">
            <input
              type="radio"
              name="writer"
              checked={model === chosen.value}
              onChange={() => chooseModel(model)}
            />
            <span>
              <b>
                <bdi>{nameOf(model)}</bdi>
              </b>{" "}
              <span class="hint">{megabytes(model.bytes)}</span>
              <span class="hint below">{about(model)}</span>
            </span>
          </label>
          {isKept(model) && (
            <Button look="link" label={t("Delete")} onClick={() => remove(model)} />
          )}
        </div>
      ))}
      <DownloadNote model={chosen.value} fixed />
    </fieldset>
  );
}

function FormerCard({ former }: { former: AddressBook }) {
  const names = listOf(former.contacts.map(({ name }) => name));
  const apply = (edit: typeof withoutFormer) => change((old) => ({ ...old, ...edit(old, former) }));
  return (
    <section class="card">
      <h2>{t("An earlier card of yours")}</h2>
      <p class="hint">
        {names ? t("Its contacts: {names}.", { names }) : t("It has no contacts.")}
      </p>
      <Form quiet submit={t("Switch back to it")} onSubmit={() => apply(switchingBack)} />
      <Confirm
        label={t("Remove")}
        warning={t("Without a backup of this card, stories written to it will never open again.")}
        answer={t("Yes, remove")}
        onConfirm={() => apply(withoutFormer)}
      />
    </section>
  );
}

function Keys() {
  return (
    <>
      <section class="card">
        <h2>{t("Your keys")}</h2>
        {lasting.value && (
          <Button
            label={passcodeSalt.value ? t("Change the passcode") : t("Set a passcode")}
            onClick={() => go("passcode")}
          />
        )}
        {passcodeSalt.value && (
          <Confirm
            label={t("Remove the passcode")}
            warning={t("Your keys will be stored unencrypted, and your messages won’t be kept.")}
            answer={t("Yes, remove")}
            onConfirm={removePasscode}
          />
        )}
        {book.value && <Button label={t("Make a backup")} onClick={() => go("backup")} />}
        <div class="hint stack">
          <p>{t("To restore a backup, paste it or open its file on the first screen.")}</p>
          <Eviction />
        </div>
      </section>
      {records.value.former.map((former, index) => (
        <FormerCard key={index} former={former} />
      ))}
      <section class="card">
        <h2>{t("Privacy")}</h2>
        <p>{t("Secrets never leave this device. With no passcode, they are never stored.")}</p>
        <p>{t("Whoever runs this site could change the page. Use one that you trust.")}</p>
        <p>{t("A careful reader may notice that a machine wrote a story.")}</p>
      </section>
    </>
  );
}

async function eraseAll(): Promise<void> {
  erasing.value = true;
  await attempt(trouble, erase);
  erasing.value = false;
}

/** While the page is locked, it says nothing that a plain story writer wouldn't. */
export function Settings() {
  const names = Object.entries(LOCALES).map(([code, { name }]): [string, string] => [code, name]);
  return (
    <Frame title={t("Settings")}>
      {!locked.value && <Keys />}
      <Writers />
      <section class="card">
        <Select
          label={t("Language of this page")}
          value={choices.value.locale ?? ""}
          options={[["", t("Automatic")], ...names]}
          onChange={(code) => choose({ locale: code })}
          hint={locale.value !== "en" && t("These words are model-translated.")}
        />
      </section>
      <section class="card">
        <Confirm
          label={t("Erase everything")}
          warning={t("All that this page keeps on this device is erased for good.")}
          answer={t("Yes, erase")}
          onConfirm={eraseAll}
        />
      </section>
    </Frame>
  );
}

export function Erased() {
  return (
    <Frame look="card">
      <Trouble error={trouble.value} />
      {trouble.value === undefined && (
        <p role="status">
          {erasing.value
            ? t("One moment…")
            : t("Everything is erased. Your browser’s history may still list this page.")}
        </p>
      )}
      {!erasing.value && <Button label={t("Start again")} onClick={startAgain} />}
    </Frame>
  );
}

function startAgain(): void {
  history.replaceState(null, "");
  location.reload();
}
