/** A form with one button. It shows its own failure, until something in it is changed. */

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { attempt } from "../session";
import { t } from "../words";
import { Trouble } from "./Notice";

interface Submitted {
  submit: string;
  onSubmit: () => unknown;
  /** Whether it is one of a screen's several jobs. */
  quiet?: boolean;
  children?: ComponentChildren;
}

export const handled = (action: () => unknown) => (event: Event) => {
  event.preventDefault();
  action();
};

export function Form({ submit, onSubmit, quiet, children }: Submitted) {
  const [busy, trouble] = [useSignal(false), useSignal<unknown>(undefined)];
  async function run() {
    if (busy.value) return;
    busy.value = true;
    await attempt(trouble, onSubmit);
    busy.value = false;
  }
  const clear = () => (trouble.value = undefined);
  return (
    <form class="stack" onSubmit={handled(run)} onInput={clear}>
      {children}
      <Trouble error={trouble.value} />
      <button type="submit" class={quiet ? undefined : "primary"} aria-disabled={busy.value}>
        {busy.value ? t("One moment…") : submit}
      </button>
    </form>
  );
}
