/** A dialogue over the page. The browser keeps the focus in it, and closes it on Escape or Back. */

import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { sheet } from "../session";
import { t } from "../words";
import { Icon } from "./Icon";

export function closeSheet(): void {
  sheet.value = undefined;
}

interface Shown {
  title: string;
  /** The properties of its Close button. */
  close?: { onClick: () => void };
  children: ComponentChildren;
}

export function Sheet({ title, close = { onClick: closeSheet }, children }: Shown) {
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
        <button type="button" class="round" aria-label={t("Close")} {...close}>
          <Icon name="close" />
        </button>
      </div>
      {children}
    </dialog>
  );
}
