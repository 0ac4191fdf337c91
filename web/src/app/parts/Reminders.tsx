/** What the page asks of someone who has keys: a passcode, and a backup. */

import { conversations } from "../conversations";
import { go } from "../navigation";
import { book, choices, choose, lasting, passcodeSalt, persisted, records } from "../storage";
import { marksOf } from "../store/records";
import { t } from "../words";
import { Button } from "./Field";
import { Notice } from "./Notice";

export function PasscodeOffer() {
  const hasKeys = !!book.value || conversations.value.length > 0;
  if (!hasKeys || passcodeSalt.value || choices.value.asked || !lasting.value) return null;
  return (
    <Notice>
      <p>
        {t(
          "Whoever picks up this phone can use your keys. A passcode locks them, and keeps your messages for a week.",
        )}
      </p>
      <div class="links">
        <Button look="link" label={t("Set a passcode")} onClick={() => go("passcode")} />
        <Button look="link" label={t("Not now")} onClick={() => choose({ asked: true })} />
      </div>
    </Notice>
  );
}

export function Eviction() {
  if (!lasting.value) return <p>{t("This browser keeps nothing once the page is closed.")}</p>;
  if (persisted.value) return null;
  return (
    <p>
      {t(
        "This browser may erase your keys. To prevent that, choose “Add to Home Screen” or “Install” in its menu, and restore your backup there if it asks for one.",
      )}
    </p>
  );
}

export function BackupReminder() {
  const saved = new Set(records.value.backedUp);
  if (!book.value || marksOf(book.value).every((mark) => saved.has(mark))) return null;
  return (
    <Notice>
      <p>
        {saved.size
          ? t("Your backup lacks your newest keys.")
          : t("Your keys are only in this browser. Without a backup, they are lost with it.")}
      </p>
      <Eviction />
      <Button look="link" label={t("Make a backup")} onClick={() => go("backup")} />
    </Notice>
  );
}
