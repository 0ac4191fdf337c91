/** The writer, the page's language, and erasing everything. */

import { signal } from "@preact/signals";
import type { Listing } from "../../worker/shelf";
import { chosen, isKept, listings, nameOf, OLDER, remove, smallest } from "../models";
import { Confirm } from "../parts/Confirm";
import { Select } from "../parts/Field";
import { Trouble } from "../parts/Notice";
import { closeSheet, Sheet } from "../parts/Sheet";
import { attempt } from "../parts/Work";
import { sheet } from "../session";
import { choices, choose, erase } from "../storage";
import { locale, LOCALES, megabytes, t, tn } from "../words";

const trouble = signal<unknown>(undefined);
const erasing = signal(false);

function about(model: Listing): string {
  if (model.name === OLDER) return t("For older stories and cards.");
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
      <p class="hint">
        {t(
          "A small language model that runs on this device. A story is read with the writer that wrote it.",
        )}
      </p>
      {listings.value.map((model) => (
        <div key={model.fingerprint} class="writer">
          <label>
            <input
              type="radio"
              name="writer"
              checked={model === chosen.value}
              onChange={() => choose({ model: model.fingerprint })}
            />
            <span>
              <strong>{nameOf(model)}</strong> <span class="hint">{megabytes(model.bytes)}</span>
              <span class="hint line">{about(model)}</span>
            </span>
          </label>
          {isKept(model) && (
            <button
              type="button"
              class="link"
              onClick={() => void attempt(trouble, () => remove(model))}
            >
              {t("Delete download")}
            </button>
          )}
        </div>
      ))}
    </fieldset>
  );
}

export function Settings() {
  const languages = Object.entries(LOCALES).map(([code, { name }]): [string, string] => [
    code,
    name,
  ]);
  return (
    <div class="columns">
      <div class="stack">
        <Writers />
        <section class="card">
          <Select
            label={t("Language of this page")}
            value={choices.value.locale ?? ""}
            options={[["", t("Automatic")], ...languages]}
            onChange={(code) => choose({ locale: code })}
            hint={locale.value !== "en" && t("These words are model-translated.")}
          />
        </section>
      </div>
      <section class="card">
        <h2>{t("Privacy")}</h2>
        <p>{t("Secrets and passphrases never leave this device, and are never stored.")}</p>
        <p>{t("Whoever runs this site could change the page. Use one that you trust.")}</p>
        <p>{t("A careful reader may notice that a machine wrote a story.")}</p>
        <Trouble error={trouble.value} />
        <button type="button" class="danger" onClick={() => (sheet.value = { kind: "erase" })}>
          {t("Erase everything")}
        </button>
      </section>
    </div>
  );
}

async function eraseAll(): Promise<void> {
  erasing.value = true;
  await attempt(trouble, erase);
  erasing.value = false;
}

export function Erase() {
  return (
    <Sheet title={t("Erase everything")}>
      <p>
        {t(
          "Your card, contacts, settings and downloads leave this device for good. Stories from your contacts will no longer open.",
        )}
      </p>
      <Trouble error={trouble.value} />
      <Confirm label={t("Yes, erase")} onConfirm={eraseAll} onCancel={closeSheet} />
    </Sheet>
  );
}

export function Erased() {
  return (
    <main class="card alone">
      <Trouble error={trouble.value} />
      {trouble.value === undefined && (
        <p role="status">
          {erasing.value
            ? t("One moment…")
            : t("Everything is erased. Your browser’s history may still list this page.")}
        </p>
      )}
      <button type="button" disabled={erasing.value} onClick={() => location.reload()}>
        {t("Start again")}
      </button>
    </main>
  );
}
