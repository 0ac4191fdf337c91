/** The last step of whatever can't be taken back. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../words";
import { useAfterPause } from "./pause";

export function Confirm({
  label,
  onConfirm,
  onCancel,
}: {
  label: string;
  onConfirm: () => unknown;
  onCancel: () => unknown;
}) {
  const confirm = useAfterPause(onConfirm);
  // The button that asked may have given way to these, and taken the focus with it.
  const cancel = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => cancel.current?.focus(), [cancel]);
  return (
    <div class="actions">
      <button ref={cancel} type="button" onClick={onCancel}>
        {t("Cancel")}
      </button>
      <button type="button" class="danger" {...confirm}>
        {label}
      </button>
    </div>
  );
}
