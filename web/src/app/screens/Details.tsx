/** A conversation's name and keys, and the ways to end it. */

import { useSignal } from "@preact/signals";
import { type AddressBook, renaming, roomsOf, without } from "../../core/keys/address_book";
import { today } from "../../core/keys/address_book/chain";
import { cleanName } from "../../core/keys/address_book/names";
import { checked, MAX_NAME_CHARS, renewed, type Room } from "../../core/keys/address_book/room";
import { changeRoom, type Conversation } from "../conversations";
import { modelOf, nameOf } from "../models";
import { go, goBack, goOn } from "../navigation";
import { Confirm } from "../parts/Confirm";
import { Button, TextBox } from "../parts/Field";
import { Form } from "../parts/Form";
import { Frame } from "../parts/Frame";
import { FoldedPassphrase } from "../parts/Passphrase";
import { change, changeBook } from "../storage";
import { contactId, invitedTo, type Records } from "../store/records";
import { t, tn } from "../words";

const nameIn = (book: AddressBook, id: string): string =>
  book.contacts.find(({ card }) => contactId(book, card.key) === id)?.name ?? "";

export const removeContact = (id: string): Promise<void> =>
  changeBook((old) => without(old, nameIn(old, id)));

function rename({ id, kind }: Conversation, given: string, signature: string): Promise<void> {
  if (kind === "contact") return changeBook((old) => renaming(old, nameIn(old, id), given));
  const name = cleanName(given, MAX_NAME_CHARS);
  if (kind === "room") {
    const me = cleanName(signature, MAX_NAME_CHARS);
    return changeRoom(id, (room) => checked({ ...room, name, me }));
  }
  return change((old) => ({
    ...old,
    passphrases: old.passphrases.map((one) => (one.id === id ? { ...one, name } : one)),
  }));
}

function Names({ to }: { to: Conversation }) {
  const name = useSignal(to.kind === "contact" ? to.contact.name : to.name);
  const me = useSignal(to.kind === "room" ? to.room.me : "");
  return (
    <Form quiet submit={t("Rename")} onSubmit={() => rename(to, name.value, me.value).then(goBack)}>
      <TextBox label={t("Name")} value={name} />
      {to.kind === "room" && <TextBox label={t("Your name")} value={me} />}
    </Form>
  );
}

/** From the earlier cards' books too, and with any invitation to it, or its stories would still open. */
function withoutRoom(old: Records, id: string): Records {
  const left = (book: AddressBook) => ({
    ...book,
    rooms: roomsOf(book).filter((room) => room.id !== id),
  });
  const messages = old.messages.filter((message) => invitedTo(message) !== id);
  return {
    ...old,
    current: old.current && left(old.current),
    former: old.former.map(left),
    messages,
  };
}

function RoomKeys({ room }: { room: Room }) {
  const writer = modelOf(room);
  async function renew() {
    await changeRoom(room.id, (old) => renewed(old, today()));
    goOn("invite", room.id);
  }
  return (
    <>
      <p class="hint">
        {tn("A story opens for {n} day.", "A story opens for {n} days.", room.days)}{" "}
        {writer && t("Its writer is “{writer}”.", { writer: nameOf(writer) })}{" "}
        {room.voice.length > 0 && t("It has its own voice.")}{" "}
        {t("Any member can sign with any name.")}
      </p>
      <Confirm
        label={t("Renew the key, to remove someone")}
        warning={t(
          "This gives the room a new key. You then invite again everyone who stays. Until they join, former members can read what they write.",
        )}
        answer={t("Yes, renew the key")}
        onConfirm={renew}
      />
      <Confirm
        label={t("Leave the room")}
        warning={t("Its keys and messages are erased here. You need an invitation to return.")}
        answer={t("Yes, leave")}
        onConfirm={() => change((old) => withoutRoom(old, room.id))}
      />
    </>
  );
}

function PassphraseKeys({ id, words }: { id: string; words?: string }) {
  const remove = () =>
    change((old) => ({ ...old, passphrases: old.passphrases.filter((one) => one.id !== id) }));
  return (
    <>
      {words && <FoldedPassphrase words={words} />}
      <Confirm
        label={t("Remove")}
        warning={t("Its passphrase and messages are erased here.")}
        answer={t("Yes, remove")}
        onConfirm={remove}
      />
    </>
  );
}

export function Details({ to }: { to: Conversation }) {
  async function clear() {
    const isOther = (one: { conversation: string }) => one.conversation !== to.id;
    await change((old) => {
      return { ...old, messages: old.messages.filter(isOther), parts: old.parts.filter(isOther) };
    });
    goBack();
  }
  return (
    <Frame title={to.name}>
      <section class="card">
        <Names to={to} />
      </section>
      <section class="card">
        {to.kind === "room" && <RoomKeys room={to.room} />}
        {to.kind === "passphrase" && <PassphraseKeys id={to.id} words={to.words} />}
        {to.kind === "contact" && (
          <>
            <Button label={t("Safety words")} onClick={() => go("safety", to.id)} />
            <Confirm
              label={t("Remove")}
              warning={t("Without their card, you can’t read their stories.")}
              answer={t("Yes, remove")}
              onConfirm={() => removeContact(to.id)}
            />
          </>
        )}
        <Confirm
          label={t("Clear the messages")}
          warning={t("They are erased here. Their stories stay in the chat.")}
          answer={t("Yes, erase")}
          onConfirm={clear}
        />
      </section>
    </Frame>
  );
}
