/** The first screen: what this is, one box that takes anything, and the conversations. */

import { useEffect, useId } from "preact/hooks";
import { StegaError } from "../../core/errors";
import { MAX_BOOK_BYTES, MAX_TEXT_CHARS } from "../../core/limits";
import { sortedBy } from "../../core/sequences";
import { codeIn } from "../codes";
import { type Conversation, conversations } from "../conversations";
import { unfinished } from "../hiding";
import { isBusy } from "../jobs";
import { nameOf } from "../models";
import { go } from "../navigation";
import { kindIn } from "../offers";
import { Bubble, OfferButton, Waiting } from "../parts/Bubble";
import { DownloadNote } from "../parts/Downloads";
import { Button, chooseFile, TextBox } from "../parts/Field";
import { handled } from "../parts/Form";
import { Frame } from "../parts/Frame";
import { Icon, IconButton } from "../parts/Icon";
import { Trouble } from "../parts/Notice";
import { Passphrase } from "../parts/Passphrase";
import { JobProgress } from "../parts/Progress";
import { BackupReminder, PasscodeOffer } from "../parts/Reminders";
import {
  dropPaste,
  modelsLeft,
  modelsToRead,
  passphrase,
  paste,
  read,
  reading,
  readOnWith,
  trouble,
} from "../revealing";
import { attempt } from "../session";
import { book, records } from "../storage";
import { Refusal } from "../troubles";
import { dateIn, megabytes, t } from "../words";

async function textIn(file: File): Promise<string> {
  const picture = await createImageBitmap(file).catch(() => undefined);
  if (picture) {
    const code = codeIn(picture, picture);
    if (code) return code;
    throw new Refusal(() =>
      t("This picture has no QR code that can be read. For a story, paste its text."),
    );
  }
  if (file.size > Math.max(MAX_BOOK_BYTES, MAX_TEXT_CHARS)) throw new StegaError("TextTooLarge");
  return file.text();
}

async function openFile(file: File): Promise<void> {
  paste.value = await textIn(file);
  await read();
}

/** A passphrase, and the other models. It is open when nothing has opened. */
function OtherWays() {
  const last = reading.value;
  if (!last || isBusy("read")) return null;
  return (
    <details open={!last.opened.length && !last.offers.length}>
      <summary>{t("Is something missing?")}</summary>
      <div class="stack">
        <Passphrase
          value={passphrase}
          hint={t("If a story has one, type it here and press Read.")}
        />
        {modelsLeft().length > 0 && (
          <div>
            <p class="hint">{t("Or it may be by a writer that you haven’t downloaded.")}</p>
            {modelsLeft().map((model) => (
              <Button
                key={model.fingerprint}
                look="link"
                label={t("Try “{writer}”: {size}", {
                  writer: nameOf(model),
                  size: megabytes(model.bytes),
                })}
                onClick={() => attempt(trouble, () => readOnWith(model))}
              />
            ))}
          </div>
        )}
      </div>
    </details>
  );
}

function Found() {
  const { opened = [], offers = [] } = reading.value ?? {};
  const { messages } = records.value;
  const byStory = new Map(messages.map((message) => [message.storyId, message]));
  const found = opened.flatMap(({ storyId }) => byStory.get(storyId) ?? []);
  return (
    <>
      {found.length > 0 && (
        <div class="log" role="log" aria-label={t("What the text held")}>
          {[...new Set(found)].map((message) => (
            <Bubble key={message.id} message={message} placed />
          ))}
        </div>
      )}
      {offers.map((offer, index) => (
        <OfferButton key={index} offer={offer} />
      ))}
    </>
  );
}

function Reader() {
  // What was shown, and any failure, is of the last text. The secrets are in their conversations.
  function forget() {
    if (isBusy("read")) return;
    trouble.value = reading.value = undefined;
    passphrase.value = "";
  }
  useEffect(() => forget, []);
  function changed() {
    trouble.value = undefined;
    if (!paste.value && !passphrase.value) dropPaste();
  }
  const busy = isBusy("read");
  return (
    <form class="card" onSubmit={handled(() => busy || attempt(trouble, read))} onInput={changed}>
      <TextBox
        label={t("Paste")}
        value={paste}
        rows={3}
        placeholder={t("A story, a whole chat, an invitation, a card or a backup")}
      />
      <div class="line">
        <button type="submit" class="primary grow" aria-disabled={busy}>
          {t("Read")}
        </button>
        <button type="button" class="pictured" onClick={() => go("scan")}>
          <Icon name="scan" />
          {t("Scan")}
        </button>
        <IconButton
          icon="file"
          label={t("Open a file")}
          onClick={() => chooseFile((file) => attempt(trouble, () => openFile(file)))}
        />
      </div>
      {paste.value && !kindIn(paste.value) && <DownloadNote model={modelsToRead()[0]} />}
      <JobProgress owner="read" working={t("Reading…")} />
      <Trouble error={trouble.value} />
      <Found />
      <OtherWays />
      <Waiting parts={records.value.parts} />
    </form>
  );
}

function Row({ conversation, time }: { conversation: Conversation; time?: number }) {
  const [{ id, kind, name }, about] = [conversation, useId()];
  const kinds = { room: t("Room"), contact: t("Contact"), passphrase: t("Shared passphrase") };
  const isWriting = unfinished.value.some(({ message }) => message.conversation === id);
  const lacksWords = conversation.kind === "passphrase" && !conversation.words;
  return (
    <li>
      <button type="button" aria-describedby={about} onClick={() => go("conversation", id)}>
        <span class="avatar">
          <Icon name={kind} />
        </span>
        <b>
          <bdi>{name}</bdi>
        </b>
      </button>
      <p id={about} class="hint caption">
        <span>
          {isWriting ? t("Writing…") : lacksWords ? t("Needs its passphrase") : kinds[kind]}
        </span>
        {time && <span>{dateIn(time)}</span>}
      </p>
    </li>
  );
}

function Conversations() {
  const latest = new Map(records.value.messages.map((one) => [one.conversation, one.time]));
  const byName = [...conversations.value].sort((a, b) => a.name.localeCompare(b.name));
  return (
    <section class="card">
      <h2>{t("Conversations")}</h2>
      {byName.length ? (
        <ul class="rows">
          {sortedBy(byName, ({ id }) => -(latest.get(id) ?? 0)).map((one) => (
            <Row key={one.id} conversation={one} time={latest.get(one.id)} />
          ))}
        </ul>
      ) : (
        <p class="hint">
          {t("None yet. Make a room and invite your friends, or scan the invitation to theirs.")}{" "}
          {!book.value && t("If you had some here, paste your backup above.")}
        </p>
      )}
      <div class="actions">
        <Button
          look={byName.length ? undefined : "primary"}
          label={t("New room")}
          onClick={() => go("newRoom")}
        />
        <Button label={t("New contact")} onClick={() => go("card")} />
        <Button label={t("New passphrase")} onClick={() => go("newPassphrase")} />
      </div>
    </section>
  );
}

export function Home() {
  const tools = <IconButton icon="settings" label={t("Settings")} onClick={() => go("settings")} />;
  return (
    <Frame tools={tools}>
      <p class="lead">
        {t(
          "Hide secret messages in ordinary texts, post them in any chat, and read your friends’ here.",
        )}
      </p>
      <Reader />
      <Conversations />
      <PasscodeOffer />
      <BackupReminder />
    </Frame>
  );
}
