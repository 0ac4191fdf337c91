/** The export file, which the command line also writes and reads. */

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { StegaError } from "../../core/errors";
import { bookOn } from "../../core/keys/address_book";
import { today } from "../../core/keys/address_book/chain";
import { MAX_BOOK_BYTES } from "../../core/limits";
import { cancel, run } from "../jobs";
import { FileButton, Form } from "../parts/Field";
import { Trouble } from "../parts/Notice";
import { accept, NewPassphrase, Passphrase } from "../parts/Passphrase";
import { closeSheet, Sheet } from "../parts/Sheet";
import { attempt, Submit } from "../parts/Work";
import { save } from "../sharing";
import { book, CardGone } from "../storage";
import { Refusal, withKeyboardHint } from "../troubles";
import { t } from "../words";
import { beginRestore } from "./Restore";

/** Closing the sheet cancels its work. */
function useBackup() {
  useEffect(() => () => cancel("backup"), []);
  return { passphrase: useSignal(""), trouble: useSignal<unknown>(undefined) };
}

export function Export() {
  const { passphrase, trouble } = useBackup();
  const refused = useSignal(false);
  async function seal() {
    const [held, phrase] = [book.value && bookOn(book.value, today()), passphrase.value];
    if (!held) throw new CardGone();
    if (!accept(phrase, refused)) return;
    save(
      "tales-backup.txt",
      await run("backup", (job) => job.call((jobs) => jobs.seal(held, phrase))),
    );
    closeSheet();
  }
  return (
    <Sheet title={t("Export a backup")}>
      <Form onSubmit={() => attempt(trouble, seal)}>
        <p>
          {t("Whoever has the file and its passphrase can read your stories, and write as you.")}
        </p>
        <NewPassphrase value={passphrase} refused={refused} />
        <Trouble error={trouble.value} />
        <Submit owner="backup" label={t("Save as a file")} working={t("One moment…")} />
      </Form>
    </Sheet>
  );
}

export function Import() {
  const { passphrase, trouble } = useBackup();
  const file = useSignal<File | undefined>(undefined);
  async function unseal() {
    if (!file.value) throw new Refusal(() => t("Choose the file first."));
    if (file.value.size > MAX_BOOK_BYTES) throw new StegaError("InvalidAddressBook");
    const text = await file.value.text();
    const phrase = passphrase.value;
    const opened = await run("backup", (job) =>
      job.call((jobs) => jobs.unseal(text, phrase)),
    ).catch((error: unknown) => {
      const wrong = error instanceof StegaError && error.details.cause === "passphrase";
      throw wrong ? withKeyboardHint(error, phrase) : error;
    });
    await beginRestore(opened);
  }
  return (
    <Sheet title={t("Import a backup")}>
      <Form onSubmit={() => attempt(trouble, unseal)}>
        <FileButton
          label={file.value?.name ?? t("Choose a file")}
          onFile={(chosen) => (file.value = chosen)}
        />
        <Passphrase value={passphrase} />
        <Trouble error={trouble.value} />
        <Submit owner="backup" label={t("Import")} working={t("One moment…")} />
      </Form>
    </Sheet>
  );
}
