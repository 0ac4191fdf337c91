/** Where a secret is typed, and how its story should read. */

import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { utf8 } from "../../core/bytes";
import { StegaError } from "../../core/errors";
import { cardBytes } from "../../core/keys/address_book/cards";
import { checkSecretSize } from "../../core/limits";
import type { Conversation } from "../conversations";
import { estimate } from "../estimates";
import { chosenLanguage, chosenStyle, draftOf, hide, prepareFor, writerOf } from "../hiding";
import { isKept, modelOf, nameOf, ownCard } from "../models";
import { attempt } from "../session";
import { changeOrMakeBook, choose } from "../storage";
import { t, tn } from "../words";
import { DownloadNote } from "./Downloads";
import { Button, chooseFile, PRIVATE, Select, TextBox, useHeightOfText } from "./Field";
import { handled } from "./Form";
import { Icon, IconButton } from "./Icon";
import { LanguageChoice } from "./LanguageChoice";
import { RoomTrouble } from "./RoomTrouble";

function Options({ to, onDone }: { to: Conversation; onDone: () => void }) {
  const { file, begin, trouble } = draftOf(to.id);
  function start(action: () => unknown) {
    onDone();
    return attempt(trouble, action);
  }
  async function attach(chosen: File) {
    checkSecretSize(chosen.size);
    file.value = { name: chosen.name, secret: new Uint8Array(await chosen.arrayBuffer()) };
  }
  async function sendCard() {
    await changeOrMakeBook();
    if (!ownCard.value) throw new StegaError("ModelUnavailable");
    await hide(to, { secret: cardBytes(ownCard.value) });
  }
  return (
    <div class="stack">
      <div class="pair">
        <TextBox label={t("First words")} value={begin} placeholder={t("Optional")} />
        {!(to.kind === "room" && to.room.voice.length) && (
          <Select
            label={t("Style")}
            value={chosenStyle()}
            options={[
              ["message", t("Message")],
              ["story", t("Tale")],
              ["review", t("Review")],
              ["diary", t("Diary")],
            ]}
            onChange={(style) => choose({ style })}
          />
        )}
      </div>
      {to.kind !== "room" && (
        <LanguageChoice value={chosenLanguage()} onChange={(language) => choose({ language })} />
      )}
      <div class="actions">
        <Button label={t("A file")} onClick={() => chooseFile((one) => start(() => attach(one)))} />
        <Button label={t("A decoy")} onClick={() => start(() => hide(to, {}))} />
        {to.kind !== "contact" && <Button label={t("My card")} onClick={() => start(sendCard)} />}
      </div>
      <p class="hint">
        {t("A decoy hides nothing. Post some, so that no one can tell which texts matter.")}
      </p>
    </div>
  );
}

export function Composer({ to }: { to: Conversation }) {
  const { text, file, trouble } = draftOf(to.id);
  const [box, more, writer] = [useRef<HTMLTextAreaElement>(null), useSignal(false), writerOf(to)];
  const clear = () => (trouble.value = undefined);
  useHeightOfText(box, file.value ? "\n" : text.value);
  useEffect(() => prepareFor(to), [writer && isKept(writer), chosenStyle(), chosenLanguage()]);

  async function send() {
    const [typed, attached] = [text.value, file.value];
    const work = hide(to, attached ?? { secret: utf8(typed) });
    [file.value, text.value, more.value] = [undefined, attached ? typed : "", false];
    // A secret whose story was cancelled, or failed, goes back into the box.
    await work.catch((error: unknown) => {
      if (attached) file.value ??= attached;
      else text.value = [typed, text.value].filter(Boolean).join("\n");
      throw error;
    });
  }
  const submit = () => attempt(trouble, send);
  function press(event: MouseEvent) {
    if (event.detail > 1) event.preventDefault(); // The first click has emptied the box.
  }
  function sendOnControlEnter({ key, ctrlKey, metaKey }: KeyboardEvent) {
    if (key === "Enter" && (ctrlKey || metaKey)) void submit();
  }

  const size = writer && estimate(file.value?.secret ?? utf8(text.value), writer);
  const differs = to.kind === "contact" && writer && modelOf(to.contact.card) !== writer;
  return (
    <form class="composer stack" onSubmit={handled(submit)} onInput={clear}>
      <DownloadNote model={writer} fixed={to.kind === "room"} />
      {differs && (
        <p class="hint">
          {t("Their card names another writer. To read this, they will need “{writer}”.", {
            writer: nameOf(writer),
          })}
        </p>
      )}
      {more.value && <Options to={to} onDone={() => (more.value = false)} />}
      <RoomTrouble id={to.id} error={trouble.value} onMended={clear} />
      <p class="verdict" role="status">
        {size &&
          size.stories > 1 &&
          [
            tn("This takes about {n} story.", "This takes about {n} stories.", size.stories),
            tn("Allow about {n} minute.", "Allow about {n} minutes.", size.minutes),
          ].join(" ")}
      </p>
      <div class="line">
        <IconButton
          icon="more"
          label={t("More")}
          aria-expanded={more.value}
          onClick={() => (more.value = !more.value)}
        />
        {file.value ? (
          <div class="attached">
            <Icon name="file" />
            <bdi>{file.value.name}</bdi>
            <IconButton icon="close" label={t("Remove")} onClick={() => (file.value = undefined)} />
          </div>
        ) : (
          <textarea
            ref={box}
            {...PRIVATE}
            dir={text.value ? "auto" : undefined}
            rows={1}
            aria-label={t("Secret")}
            placeholder={t("Secret")}
            value={text.value}
            onInput={(event) => (text.value = event.currentTarget.value)}
            onKeyDown={sendOnControlEnter}
          />
        )}
        <button type="submit" class="primary" onClick={press}>
          {t("Hide")}
        </button>
      </div>
    </form>
  );
}
