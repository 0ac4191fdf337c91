/** Setting a passcode, unlocking with it, and locking a page that has been left. */

import { effect, untracked } from "@preact/signals";
import { foldFurther } from "../core/keys/passphrase";
import { randomBytes } from "../core/random";
import { aside, idle, stopJobs } from "./jobs";
import { expire, forgetKey, keepUnder, locked, passcodeSalt, unlockWith } from "./storage";
import { vaultKey } from "./store/vault";

/** In milliseconds. Posting a story means leaving the page, so that alone doesn't lock it. */
const [AWAY, UNTOUCHED] = [60_000, 300_000];
const [TICK, EXPIRY_TICK] = [5000, 600_000];

/** Argon2id, of words as any keyboard types them. */
export function stretched(words: string, salt: Uint8Array): Promise<Uint8Array> {
  const folded = foldFurther(words);
  return aside((jobs) => jobs.stretch(folded, salt));
}

const keyFor = async (passcode: string, salt: Uint8Array) =>
  vaultKey(await stretched(passcode, salt), salt);

export async function setPasscode(passcode: string): Promise<void> {
  await keepUnder(await keyFor(passcode, randomBytes(16)));
}

export const removePasscode = (): Promise<void> => keepUnder(undefined);

/** Says whether these words were the passcode. */
export async function unlock(words: string): Promise<boolean> {
  const salt = passcodeSalt.value;
  return !!salt && !!words.trim() && unlockWith(await keyFor(words, salt));
}

function forget(): void {
  if (forgetKey()) stopJobs();
}

export function watchForAbsence(): void {
  let [touched, left] = [Date.now(), document.hidden ? Date.now() : undefined];

  // A phone stops the timers of a page that is out of sight, so this compares times.
  function check(): void {
    const since = (time = Date.now()) => Math.abs(Date.now() - time);
    if (passcodeSalt.value && (since(left) > AWAY || since(touched) > UNTOUCHED))
      locked.value = true;
  }

  for (const type of ["pointerdown", "keydown", "input", "wheel"]) {
    addEventListener(type, () => (touched = Date.now()), { capture: true, passive: true });
  }
  document.addEventListener("visibilitychange", () => {
    check();
    left = document.hidden ? Date.now() : undefined;
    // So that the phone's list of apps shows no secret.
    document.body.classList.toggle("away", document.hidden && !!passcodeSalt.value);
    if (!document.hidden) void expire();
  });
  setInterval(check, TICK);
  setInterval(() => void expire(), EXPIRY_TICK);
  // The screen locks at once, but a story that is being written needs the key to be stored.
  effect(() => {
    if (locked.value && idle.value) untracked(forget);
  });
}
