/** What lives in memory only, and outlasts a change of screen. */

import { effect, type Signal, signal } from "@preact/signals";
import { erased } from "./storage";

export function fleeting<T>(initial: T): Signal<T> {
  const held = signal(initial);
  effect(() => {
    if (erased.value) held.value = initial;
  });
  return held;
}

/** Runs a user's action, and keeps its failure to be shown. */
export async function attempt(trouble: Signal<unknown>, action: () => unknown): Promise<void> {
  trouble.value = undefined;
  try {
    await action();
  } catch (error) {
    // A cancelled job may end late, and must not hide a newer one's failure.
    if (!(error instanceof Error && error.name === "Cancelled")) trouble.value = error;
  }
}
