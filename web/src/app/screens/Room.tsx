/** Making a room, inviting someone to it, and joining one. */

import { useSignal } from "@preact/signals";
import { StegaError } from "../../core/errors";
import { joining, roomsOf, roomWithId, withRoom } from "../../core/keys/address_book";
import { today } from "../../core/keys/address_book/chain";
import { invitationLine, packed } from "../../core/keys/address_book/invitations";
import { cleanName } from "../../core/keys/address_book/names";
import { checked, MAX_NAME_CHARS, newRoom, type Room } from "../../core/keys/address_book/room";
import { chosen as voiceAmong, messagesIn } from "../../core/keys/address_book/room_voices";
import { languageOf } from "../../core/packing";
import { type Conversation, conversations } from "../conversations";
import { chosenLanguage, draftOf, hide, NO_ROOM_WRITER } from "../hiding";
import { download, languages, listing, listings, modelOf, nameOf, writerFor } from "../models";
import { go, goOn } from "../navigation";
import { offered } from "../offers";
import { Code } from "../parts/Code";
import { DownloadNote } from "../parts/Downloads";
import { Button, Select, TextBox } from "../parts/Field";
import { Form } from "../parts/Form";
import { Frame } from "../parts/Frame";
import { LanguageChoice } from "../parts/LanguageChoice";
import { Notice, Trouble } from "../parts/Notice";
import { RoomTrouble } from "../parts/RoomTrouble";
import { attempt } from "../session";
import { book, changeOrMakeBook } from "../storage";
import { Refusal } from "../troubles";
import { megabytes, t, tn } from "../words";

const WINDOWS = [1, 7, 30, 90];

const NO_NAME = new Refusal(() => t("Type your name."));

const usualName = (): string => (book.value && roomsOf(book.value)[0]?.me) ?? "";

export function NewRoom() {
  const [name, me, copied] = [useSignal(""), useSignal(usualName()), useSignal("")];
  const [days, model, wished] = [useSignal("30"), useSignal(""), useSignal("")];
  const heard = copied.value.trim() && languageOf(copied.value);
  const language = wished.value || (languages.value.includes(heard) ? heard : chosenLanguage());
  const writers = listings.value.filter((one) => one.languages.includes(language));
  const writer = writers.find((one) => one.fingerprint === model.value) ?? writerFor(language);

  async function create() {
    if (!name.value.trim()) throw new Refusal(() => t("Give the room a name."));
    if (!me.value.trim()) throw NO_NAME;
    if (!writer) throw new StegaError("ModelUnavailable");
    if (heard && heard !== language && !wished.value) {
      throw new Refusal(() => t("No writer on this site knows the language of these messages."));
    }
    const voice = heard ? voiceAmong(messagesIn(copied.value)) : [];
    const settings = { days: Number(days.value), language, voice };
    const room = newRoom(name.value, me.value, writer.fingerprint, today(), settings);
    await changeOrMakeBook((old) => withRoom(old, room));
    download(writer);
    goOn("conversation", room.id);
  }
  return (
    <Frame title={t("New room")} look="card">
      <Form submit={t("Create")} onSubmit={create}>
        <p>
          {t("In a room, one story reaches every member, and says who wrote it.")}{" "}
          {t("Any member can sign with any name.")}
        </p>
        <TextBox label={t("Room name")} value={name} />
        <TextBox label={t("Your name")} value={me} hint={t("Only members see it.")} />
        <details>
          <summary>{t("More options")}</summary>
          <div class="stack">
            <TextBox
              label={t("Sound like this chat")}
              value={copied}
              rows={4}
              hint={t(
                "Paste a dozen messages from the chat where you will post. Names and times are left out.",
              )}
            />
            <LanguageChoice value={language} onChange={(code) => (wished.value = code)} />
            <Select
              label={t("Stories can be read for")}
              value={days.value}
              options={WINDOWS.map((n) => [String(n), tn("{n} day", "{n} days", n)])}
              onChange={(chosen) => (days.value = chosen)}
            />
            <Select
              label={t("Writer")}
              value={writer?.fingerprint ?? ""}
              options={writers.map((one) => [
                one.fingerprint,
                `\u2068${nameOf(one)}\u2069 · ${megabytes(one.bytes)}`,
              ])}
              onChange={(chosen) => (model.value = chosen)}
              hint={t("Every member needs it. For iPhones and older phones, take the smallest.")}
            />
          </div>
        </details>
        <DownloadNote model={writer} />
      </Form>
    </Frame>
  );
}

function invitationTo(room: Room): Uint8Array | StegaError {
  try {
    return packed(room, today());
  } catch (error) {
    if (error instanceof StegaError) return error;
    throw error;
  }
}

export function Invite({ to }: { to: Conversation }) {
  if (to.kind !== "room") return null;
  const invitation = invitationTo(to.room);
  const others = conversations.value.filter(
    (one) => one.kind === "contact" || (one.kind === "passphrase" && one.words),
  );
  function send(other: Conversation, secret: Uint8Array) {
    go("conversation", other.id);
    return attempt(draftOf(other.id).trouble, () => hide(other, { secret }));
  }
  return (
    <Frame title={t("Invite to {name}", { name: to.name })} look="card">
      {invitation instanceof StegaError ? (
        <RoomTrouble id={to.id} error={invitation} />
      ) : (
        <>
          {to.room.renewals > 0 && (
            <Notice>
              {t(
                "The room’s key has been renewed. Everyone who stays needs this invitation, and whoever was removed must not see it.",
              )}
            </Notice>
          )}
          <p>
            {t(
              "Your friend opens this page and presses Scan. Show it in person: whoever gets this invitation can read the room from today on.",
            )}
          </p>
          <p class="hint" dir="ltr">
            {location.origin + location.pathname}
          </p>
          <Code label={t("Invitation")} line={invitationLine(invitation)} />
          <Notice>
            {t(
              "Never post this in a chat that others watch. For a friend far away, agree on a passphrase by phone, add it on the first screen, and come back here to hide the invitation in a story.",
            )}
          </Notice>
          {others.length > 0 && <h2>{t("Hide it in a story to")}</h2>}
          <div class="actions">
            {others.map((one) => (
              <Button key={one.id} label={one.name} onClick={() => send(one, invitation)} />
            ))}
          </div>
        </>
      )}
    </Frame>
  );
}

export function Join({ invited }: { invited: Room }) {
  const [known, writer] = [book.value && roomWithId(book.value, invited.id), modelOf(invited)];
  const [me, name] = [useSignal(known?.me ?? usualName()), useSignal(invited.name)];
  const clashed = useSignal(false);
  async function join() {
    if (!me.value.trim()) throw NO_NAME;
    const [own, signature] = [name.value, me.value].map((one) => cleanName(one, MAX_NAME_CHARS));
    const room = checked({ ...invited, name: own ?? "", me: signature ?? "" });
    await changeOrMakeBook((old) => joining(old, room)).catch((error: unknown) => {
      clashed.value ||= error instanceof StegaError && error.details.cause === "name";
      throw error;
    });
    if (writer) download(writer);
    goOn("conversation", room.id);
    offered.value = undefined;
  }
  return (
    <Frame title={t("Invitation")} look="card">
      <Form submit={t("Join")} onSubmit={join}>
        <p>{t("You are invited to the room {name}.", { name: invited.name })}</p>
        {known && invited.renewals > known.renewals && (
          <Notice>
            {t("This replaces your key to {name}. Take it only from a member whom you trust.", {
              name: known.name,
            })}
          </Notice>
        )}
        <TextBox label={t("Your name")} value={me} hint={t("Only members see it.")} />
        {clashed.value && <TextBox label={t("Room name")} value={name} />}
        <DownloadNote model={writer} fixed />
        {!writer && listing.value === "ready" && <Trouble error={NO_ROOM_WRITER} />}
      </Form>
    </Frame>
  );
}
