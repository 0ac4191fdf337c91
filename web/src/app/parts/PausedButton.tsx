/** Keeps the gesture that brought a button up from also pressing it. */

import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { Button, type Pressed } from "./Field";

/** In milliseconds: longer than the gap in a double tap, or before a held key repeats. */
const PAUSE = 800;

/**
 * It takes a press only after a pause with none.
 * A click's `detail` would not do: a touch screen may count each tap as the first.
 */
export function PausedButton({ onClick, ...button }: Pressed) {
  const [ready, presses] = [useSignal(false), useSignal(0)];
  useLayoutEffect(() => {
    const timer = setTimeout(() => (ready.value = true), PAUSE);
    return () => clearTimeout(timer);
  }, [ready, presses.value]);
  function press(event: MouseEvent) {
    if (ready.value) onClick(event);
    ready.value = false;
    presses.value++;
  }
  return <Button {...button} aria-disabled={!ready.value} onClick={press} />;
}
