/** A dialogue over the page. The browser keeps the focus in it, and closes it on Escape or Back. */

import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { sheet } from "../session";
import { t } from "../words";
import { Icon } from "./Icon";

export function closeSheet(): void {
  sheet.value = undefined;
}

export function Sheet({ title, children }: { title: string; children: ComponentChildren }) {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.addEventListener("close", closeSheet);
    return () => {
      element?.removeEventListener("close", closeSheet);
      element?.close(); // Gives the focus back.
    };
  }, [dialog]);
  return (
    <dialog ref={dialog} aria-labelledby={id}>
      <div class="caption">
        <h2 id={id}>
          <bdi>{title}</bdi>
        </h2>
        <button type="button" class="round" aria-label={t("Close")} onClick={closeSheet}>
          <Icon name="close" />
        </button>
      </div>
      {children}
    </dialog>
  );
}
