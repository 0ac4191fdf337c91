/** A button that copies, and says what happened. */

import { useSignal } from "@preact/signals";
import { copy } from "../sharing";
import { t } from "../words";
import { Button } from "./Field";

export const copyFailed = (): string =>
  t("This browser won’t copy. Select the text, and copy it by hand.");

interface Copied {
  text: string;
  /** What it says afterwards. */
  done?: string;
  onCopied?: () => unknown;
}

export function Copy({ text, done, onCopied }: Copied) {
  const last = useSignal<{ text: string; worked: boolean } | undefined>(undefined);
  async function press() {
    last.value = { text, worked: await copy(text) };
    if (last.value.worked) onCopied?.();
  }
  return (
    <div class="copy">
      <Button label={t("Copy")} onClick={press} />
      <p class="verdict" role="status">
        {last.value?.text === text && (last.value.worked ? (done ?? t("Copied")) : copyFailed())}
      </p>
    </div>
  );
}
