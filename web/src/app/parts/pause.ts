/** Keeps the gesture that brought a button up from also pressing it. */

import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";

/** In milliseconds: longer than the gap in a double tap, or before a held key repeats. */
const PAUSE = 800;

/**
 * A button's properties, with which it takes a press only after a pause with none.
 * A click's `detail` would not do: a touch screen may count each tap as the first.
 */
export function useAfterPause(action: () => unknown) {
  const [ready, presses] = [useSignal(false), useSignal(0)];
  useLayoutEffect(() => {
    const timer = setTimeout(() => (ready.value = true), PAUSE);
    return () => clearTimeout(timer);
  }, [ready, presses.value]);
  function onClick() {
    if (ready.value) action();
    ready.value = false;
    presses.value++;
  }
  return { "aria-disabled": !ready.value, onClick };
}
