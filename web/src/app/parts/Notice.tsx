/** Things that the page has to say. */

import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { wordsFor } from "../troubles";

export const Notice = ({ children }: { children: ComponentChildren }) => (
  <div class="notice">{children}</div>
);

export function Trouble({ error }: { error: unknown }) {
  const element = useRef<HTMLParagraphElement>(null);
  useEffect(() => element.current?.scrollIntoView({ block: "nearest" }), [error]);
  const words = wordsFor(error);
  return words ? (
    <p ref={element} class="notice trouble" role="alert">
      {words}
    </p>
  ) : null;
}
