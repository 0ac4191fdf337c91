/** Setting or changing the passcode. */

import { useSignal } from "@preact/signals";
import { isEasilyGuessed } from "../../core/keys/guessing";
import { lengthOf } from "../../core/sequences";
import { goBack } from "../navigation";
import { Form } from "../parts/Form";
import { Frame } from "../parts/Frame";
import { Notice } from "../parts/Notice";
import { Passphrase, useTypedTwice } from "../parts/Passphrase";
import { PausedButton } from "../parts/PausedButton";
import { setPasscode } from "../passcode";
import { Refusal } from "../troubles";
import { t } from "../words";

const SHORTEST = 4;

export function Passcode() {
  const [{ words, again, agreed }, done] = [useTypedTwice(), useSignal(false)];
  const isLongEnough = lengthOf(words.value.trim()) >= SHORTEST;
  async function set() {
    if (!isLongEnough) {
      throw new Refusal(() => t("Use at least {limit} characters.", { limit: SHORTEST }));
    }
    await setPasscode(agreed());
    done.value = true;
  }
  const worth =
    isLongEnough && !isEasilyGuessed(words.value)
      ? t("This one is hard to guess, even for a computer.")
      : t(
          "A short one stops someone who picks up your phone. Someone who copies its storage can guess six digits within hours. Five unrelated words stop them too.",
        );
  const how = (
    <Notice>
      {t(
        "The locked page is a plain story writer, and asks for nothing. Type your passcode as the story’s first words, and press Write.",
      )}
    </Notice>
  );
  return (
    <Frame title={t("Passcode")} look="card">
      {done.value ? (
        <>
          <p role="status">{t("The passcode is set. Remember how to unlock:")}</p>
          {how}
          <PausedButton look="primary" label={t("Done")} onClick={goBack} />
        </>
      ) : (
        <Form submit={t("Set the passcode")} onSubmit={set}>
          <p>
            {t(
              "It encrypts your keys and messages. Messages disappear after a week. The page locks a minute after you leave it. If you forget the passcode, only a backup brings your keys back.",
            )}
          </p>
          <Passphrase label={t("Passcode")} value={words} hint={worth} />
          <Passphrase label={t("Type it again")} value={again} />
          {how}
        </Form>
      )}
    </Frame>
  );
}
