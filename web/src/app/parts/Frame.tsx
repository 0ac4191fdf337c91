/** What every screen has: its title, the way back, and any download. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { goBack, screen } from "../navigation";
import { erased, locked, lockEveryTab, passcodeSalt } from "../storage";
import { t } from "../words";
import { Downloads } from "./Downloads";
import { Icon, IconButton, type IconName } from "./Icon";

interface Framed {
  /** None for a first screen, which bears the page's name. */
  title?: string;
  /** Two conversations of different kinds may have one name. */
  icon?: IconName;
  tools?: ComponentChildren;
  look?: string;
  children: ComponentChildren;
}

export function Frame({ title, icon, tools, look, children }: Framed) {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus({ preventScroll: true }), [heading]);
  return (
    <>
      <header>
        <div class="bar">
          {title && screen.value.depth > 0 ? (
            <IconButton icon="back" label={t("Back")} onClick={goBack} />
          ) : (
            <img src="icon.svg" alt="" width={32} height={32} />
          )}
          {icon && <Icon name={icon} />}
          <h1 ref={heading} tabIndex={-1}>
            <bdi>{title ?? t("Little Tales")}</bdi>
          </h1>
          {tools}
          {passcodeSalt.value && !locked.value && !erased.value && (
            <IconButton icon="lock" label={t("Lock")} onClick={lockEveryTab} />
          )}
        </div>
        <Downloads />
      </header>
      <main class={look}>{children}</main>
    </>
  );
}
