/** The boxes for a passphrase: one that is recalled, and one that is being chosen. */

import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { generatePassphrase, isEasilyGuessed } from "../../core/keys/guessing";
import { foldPassphrase } from "../../core/keys/passphrase";
import { Refusal } from "../troubles";
import { t } from "../words";
import { Copy } from "./Copy";
import { Button, Field, PRIVATE } from "./Field";
import { IconButton } from "./Icon";

interface Typed {
  value: Signal<string>;
  label?: string;
  hint?: string | false;
  action?: ComponentChildren;
}

/** Not a password box: a browser would offer to store that, and Chinese can't be typed in one. */
export function Passphrase({ value, label = t("Passphrase"), ...field }: Typed) {
  const shown = useSignal(false);
  return (
    <Field label={label} {...field}>
      {(wiring) => (
        <div class="line">
          <input
            {...wiring}
            {...PRIVATE}
            autocapitalize="none"
            class={shown.value ? undefined : "masked"}
            value={value.value}
            onInput={(event) => (value.value = event.currentTarget.value)}
          />
          <IconButton
            icon="eye"
            label={t("Show")}
            aria-pressed={shown.value}
            onClick={() => (shown.value = !shown.value)}
          />
        </div>
      )}
    </Field>
  );
}

/** All of it, in its own direction. */
export const WholePassphrase = ({ words }: { words: string }) => (
  <>
    <code dir="auto">{words}</code>
    <Copy text={words} />
  </>
);

/** Typed twice, since a slip would lock its owner out. */
export function useTypedTwice() {
  const [words, again] = [useSignal(""), useSignal("")];
  function agreed(): string {
    if (foldPassphrase(words.value) !== (again.value.trim() && foldPassphrase(again.value))) {
      throw new Refusal(() => t("The two differ. Type the same in both boxes."));
    }
    return words.value;
  }
  return { words, again, agreed };
}

export function refuseGuessable(words: string): void {
  if (isEasilyGuessed(words)) {
    throw new Refusal(() =>
      t("A computer could guess this passphrase. Choose a longer one, or take a suggested one."),
    );
  }
}

/** With `again`, a suggested one must be written down, and any other typed twice. */
export function NewPassphrase({ again, ...typed }: Typed & { again?: Signal<string> }) {
  const suggested = useSignal<string | undefined>(undefined);
  function suggest({ currentTarget }: MouseEvent) {
    suggested.value = typed.value.value = generatePassphrase();
    if (again) again.value = "";
    currentTarget?.dispatchEvent(new Event("input", { bubbles: true })); // The form has changed.
  }
  const action = <Button look="link" label={t("Suggest one")} onClick={suggest} />;
  return (
    <>
      <Passphrase {...typed} action={action} />
      {suggested.value === typed.value.value ? (
        <>
          <WholePassphrase words={suggested.value} />
          {again && (
            <label class="tick">
              <input
                type="checkbox"
                required
                checked={!!again.value}
                onChange={() => (again.value = again.value ? "" : typed.value.value)}
              />
              {t("I have written it down")}
            </label>
          )}
        </>
      ) : (
        again && <Passphrase label={t("Type it again")} value={again} />
      )}
    </>
  );
}

/** Out of sight until it is asked for. */
export function FoldedPassphrase({ words }: { words: string }) {
  return (
    <details>
      <summary>{t("Show the passphrase")}</summary>
      <div class="stack">
        <WholePassphrase words={words} />
      </div>
    </details>
  );
}
