/** The boxes for a passphrase: one that is recalled, and one that is being chosen. */

import { type Signal, useSignal, useSignalEffect } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { generatePassphrase, isEasilyGuessed } from "../../core/keys/guessing";
import { foldPassphrase } from "../../core/keys/passphrase";
import { Refusal } from "../troubles";
import { t } from "../words";
import { Field, PRIVATE } from "./Field";
import { Icon } from "./Icon";
import { Trouble } from "./Notice";

interface Typed {
  value: Signal<string>;
  hint?: string | false;
}

/** Not a password box: a browser would offer to store that, and Chinese can't be typed in one. */
function Box({
  value,
  hint,
  shown,
  action,
}: Typed & { shown: Signal<boolean>; action?: ComponentChildren }) {
  return (
    <Field label={t("Passphrase")} hint={hint} action={action}>
      {(wiring) => (
        <div class="with-button">
          <input
            {...wiring}
            {...PRIVATE}
            dir={undefined}
            autocapitalize="none"
            class={shown.value ? undefined : "masked"}
            value={value.value}
            onInput={(event) => (value.value = event.currentTarget.value)}
          />
          <button
            type="button"
            class="round"
            aria-label={t("Show")}
            aria-pressed={shown.value}
            onClick={() => (shown.value = !shown.value)}
          >
            <Icon name="eye" />
          </button>
        </div>
      )}
    </Field>
  );
}

export const Passphrase = (typed: Typed) => <Box {...typed} shown={useSignal(false)} />;

const GUESSABLE = new Refusal(() =>
  t("A computer could guess this passphrase. Choose a longer one, or use this one:"),
);

/** Whether something may be sealed under it. If not, `NewPassphrase` says why. */
export function accept(passphrase: string, refused: Signal<boolean>): boolean {
  foldPassphrase(passphrase); // An empty one has its own error.
  refused.value = isEasilyGuessed(passphrase);
  return !refused.value;
}

function Offer({ onTake }: { onTake: (passphrase: string) => void }) {
  const offered = useMemo(generatePassphrase, []);
  return (
    <div class="offer">
      <Trouble error={GUESSABLE} />
      <code dir="ltr">{offered}</code>
      <button type="button" onClick={() => onTake(offered)}>
        {t("Use this passphrase")}
      </button>
    </div>
  );
}

export function NewPassphrase({ refused, ...typed }: Typed & { refused: Signal<boolean> }) {
  const shown = useSignal(false);
  function take(passphrase: string) {
    typed.value.value = passphrase;
    shown.value = true;
  }
  useSignalEffect(() => typed.value.subscribe(() => (refused.value = false)));
  const suggest = (
    <button type="button" class="link" onClick={() => take(generatePassphrase())}>
      {t("Suggest one")}
    </button>
  );
  return (
    <>
      <Box {...typed} shown={shown} action={suggest} />
      {refused.value && <Offer onTake={take} />}
    </>
  );
}
