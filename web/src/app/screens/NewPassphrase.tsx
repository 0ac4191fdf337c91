/** Starts a conversation with whoever knows a passphrase. */

import { useSignal } from "@preact/signals";
import { cleanName } from "../../core/keys/address_book/names";
import { MAX_NAME_CHARS } from "../../core/keys/address_book/room";
import { sharedPassphrase, withPassphrase } from "../conversations";
import { goOn } from "../navigation";
import { TextBox } from "../parts/Field";
import { Form } from "../parts/Form";
import { Frame } from "../parts/Frame";
import { NewPassphrase, refuseGuessable } from "../parts/Passphrase";
import { change } from "../storage";
import { t } from "../words";

export function NewSharedPassphrase() {
  const [name, words] = [useSignal(""), useSignal("")];
  async function create() {
    const given = name.value.trim() && cleanName(name.value, MAX_NAME_CHARS);
    refuseGuessable(words.value);
    const shared = await sharedPassphrase(words.value, given);
    await change((old) => withPassphrase(old, shared));
    goOn("conversation", shared.id);
  }
  return (
    <Frame title={t("New passphrase")} look="card">
      <Form submit={t("Create")} onSubmit={create}>
        <p>{t("Whoever knows the passphrase can read and write. Its stories name no sender.")}</p>
        <TextBox label={t("Name")} value={name} placeholder={t("Optional")} />
        <NewPassphrase
          value={words}
          hint={[
            t("Agree on it with your reader, but not in the same chat."),
            t("Write it down: no backup holds it."),
          ].join(" ")}
        />
      </Form>
    </Frame>
  );
}
