/** The last step of whatever can't be taken back. */

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../words";

/** In milliseconds: longer than the gap in a double tap, or before a held key repeats. */
const PAUSE = 800;

/**
 * It takes a press only after a pause with none, so the gesture that asked can't also answer.
 * A click's `detail` would not do: a touch screen may count each tap as the first.
 */
export function Confirm({
  label,
  onConfirm,
  onCancel,
}: {
  label: string;
  onConfirm: () => unknown;
  onCancel: () => unknown;
}) {
  const [ready, presses] = [useSignal(false), useSignal(0)];
  useLayoutEffect(() => {
    const timer = setTimeout(() => (ready.value = true), PAUSE);
    return () => clearTimeout(timer);
  }, [ready, presses.value]);
  // The button that asked may have given way to these, and taken the focus with it.
  const cancel = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => cancel.current?.focus(), [cancel]);
  function press() {
    if (ready.value) onConfirm();
    ready.value = false;
    presses.value++;
  }
  return (
    <div class="actions">
      <button ref={cancel} type="button" onClick={onCancel}>
        {t("Cancel")}
      </button>
      <button type="button" class="danger" aria-disabled={!ready.value} onClick={press}>
        {label}
      </button>
    </div>
  );
}
