/** A button for what can't be taken back: it says what will be lost, and asks again. */

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { attempt } from "../session";
import { t } from "../words";
import { Button } from "./Field";
import { Notice, Trouble } from "./Notice";
import { PausedButton } from "./PausedButton";

interface Asked {
  label: string;
  warning: string;
  answer: string;
  onConfirm: () => unknown;
}

function Question({ warning, answer, onConfirm, onCancel }: Asked & { onCancel: () => void }) {
  const cancel = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => cancel.current?.focus(), [cancel]);
  return (
    <Notice>
      <p role="status">{warning}</p>
      <div class="actions">
        <button ref={cancel} type="button" onClick={onCancel}>
          {t("Cancel")}
        </button>
        <PausedButton look="danger" label={answer} onClick={onConfirm} />
      </div>
    </Notice>
  );
}

export function Confirm(asked: Asked) {
  const [asking, trouble] = [useSignal(false), useSignal<unknown>(undefined)];
  function confirm() {
    asking.value = false;
    return attempt(trouble, asked.onConfirm);
  }
  return (
    <div class="stack">
      {asking.value ? (
        <Question {...asked} onConfirm={confirm} onCancel={() => (asking.value = false)} />
      ) : (
        <Button look="danger" label={asked.label} onClick={() => (asking.value = true)} />
      )}
      <Trouble error={trouble.value} />
    </div>
  );
}
