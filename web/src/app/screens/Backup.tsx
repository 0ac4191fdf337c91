/** The export of one's keys, which the command line also writes and reads. */

import { useSignal } from "@preact/signals";
import { aside } from "../jobs";
import { Copy } from "../parts/Copy";
import { Button, Output } from "../parts/Field";
import { Form } from "../parts/Form";
import { Frame } from "../parts/Frame";
import {
  NewPassphrase,
  refuseGuessable,
  useTypedTwice,
  FoldedPassphrase,
} from "../parts/Passphrase";
import { Eviction } from "../parts/Reminders";
import { save } from "../sharing";
import { book, CardGone, expire, note } from "../storage";
import { marksOf } from "../store/records";
import { launch } from "../telegram";
import { t } from "../words";

const FILE = "tales-backup.txt";

interface Made {
  text: string;
  marks: string[];
  words: string;
}

/** It counts as a backup once it has left the page. */
function Keep({ text, marks, words }: Made) {
  const saved = useSignal(false);
  const noteIt = () => note((old) => ({ ...old, backedUp: marks }));
  function saveIt() {
    save(FILE, text);
    saved.value = true;
    return noteIt();
  }
  function copiedByHand({ target }: Event) {
    if (target instanceof HTMLTextAreaElement) void noteIt();
  }
  return (
    <div class="stack" onCopy={copiedByHand}>
      <p>{t("Keep this somewhere else, and its passphrase apart from it.")}</p>
      {!launch.inTelegram && <Button look="primary" label={t("Save as a file")} onClick={saveIt} />}
      <p class="verdict" role="status">
        {saved.value && t("Saved as {name}, among your downloads.", { name: FILE })}
      </p>
      <Output look="code" label={t("Backup")} text={text} />
      <Copy text={text} done={t("Copied. Paste it somewhere safe.")} onCopied={noteIt} />
      <FoldedPassphrase words={words} />
    </div>
  );
}

export function Backup() {
  const [{ words, again, agreed }, made] = [
    useTypedTwice(),
    useSignal<Made | undefined>(undefined),
  ];
  async function seal() {
    refuseGuessable(words.value);
    const phrase = agreed();
    await expire();
    const held = book.value;
    if (!held) throw new CardGone();
    const text = await aside((jobs) => jobs.seal(held, phrase));
    made.value = { text, marks: marksOf(held), words: phrase };
  }
  return (
    <Frame title={t("Backup")} look="card">
      {made.value ? (
        <Keep {...made.value} />
      ) : (
        <Form submit={t("Make a backup")} onSubmit={seal}>
          <p>
            {t(
              "A backup holds your card, contacts and rooms, and no messages. Whoever has it and its passphrase can read your stories, and write as you.",
            )}
          </p>
          <NewPassphrase value={words} again={again} />
        </Form>
      )}
      <div class="hint">
        <Eviction />
      </div>
    </Frame>
  );
}
