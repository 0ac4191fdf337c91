/** What every screen has: its title, the way back, and any download. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { goBack, screen } from "../navigation";
import { t } from "../words";
import { Downloads } from "./Downloads";
import { IconButton } from "./Icon";

interface Framed {
  /** None for a first screen, which bears the page's name. */
  title?: string;
  tools?: ComponentChildren;
  look?: string;
  children: ComponentChildren;
}

export function Frame({ title, tools, look, children }: Framed) {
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
          <h1 ref={heading} tabIndex={-1}>
            <bdi>{title ?? t("Little Tales")}</bdi>
          </h1>
          {tools}
        </div>
        <Downloads />
      </header>
      <main class={look}>{children}</main>
    </>
  );
}
