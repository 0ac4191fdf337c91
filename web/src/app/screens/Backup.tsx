/** The export file, which the command line also writes and reads. */

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { importing } from "../../core/contacts/book";
import { StegaError } from "../../core/errors";
import { MAX_BOOK_BYTES } from "../../core/limits";
import { cancel, run } from "../jobs";
import { FileButton, Form, Passphrase } from "../parts/Field";
import { Notice, Trouble } from "../parts/Notice";
import { closeSheet, Sheet } from "../parts/Sheet";
import { attempt, isBusy, Submit } from "../parts/Work";
import { save } from "../sharing";
import { book, changeBook } from "../storage";
import { Refusal } from "../troubles";
import { t, tn } from "../words";

/** Closing the sheet cancels its work. */
function useBackup() {
  useEffect(
    () => () => {
      if (isBusy("backup")) cancel();
    },
    [],
  );
  return { passphrase: useSignal(""), trouble: useSignal<unknown>(undefined) };
}

export function Export() {
  const { passphrase, trouble } = useBackup();
  async function seal() {
    const held = book.value;
    if (!held) return;
    save(
      "tales-backup.txt",
      await run("backup", (job) => job.call((jobs) => jobs.seal(held, passphrase.value))),
    );
    closeSheet();
  }
  return (
    <Sheet title={t("Export a backup")}>
      <Form onSubmit={() => attempt(trouble, seal)}>
        <p>
          {t("Whoever has the file and its passphrase can read your stories, and write as you.")}
        </p>
        <Passphrase fresh value={passphrase} />
        <Trouble error={trouble.value} />
        <Submit owner="backup" label={t("Save as a file")} working={t("One moment…")} />
      </Form>
    </Sheet>
  );
}

export function Import() {
  const { passphrase, trouble } = useBackup();
  const file = useSignal<File | undefined>(undefined);
  const count = book.value?.contacts.length ?? 0;
  async function unseal() {
    if (!file.value) throw new Refusal(() => t("Choose the file first."));
    if (file.value.size > MAX_BOOK_BYTES) throw new StegaError("InvalidAddressBook");
    const text = await file.value.text();
    const opened = await run("backup", (job) =>
      job.call((jobs) => jobs.unseal(text, passphrase.value)),
    );
    await changeBook((old) => importing(old, opened));
    closeSheet();
  }
  return (
    <Sheet title={t("Import a backup")}>
      <Form onSubmit={() => attempt(trouble, unseal)}>
        <FileButton
          label={file.value?.name ?? t("Choose a file")}
          onFile={(chosen) => (file.value = chosen)}
        />
        <Passphrase value={passphrase} />
        <Notice>
          {count
            ? tn(
                "A backup of another card replaces yours, and your {n} contact. Export first, to keep them.",
                "A backup of another card replaces yours, and your {n} contacts. Export first, to keep them.",
                count,
              )
            : t("The backup’s card replaces the one here.")}
        </Notice>
        <Trouble error={trouble.value} />
        <Submit owner="backup" label={t("Import")} working={t("One moment…")} />
      </Form>
    </Sheet>
  );
}
