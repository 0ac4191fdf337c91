/** Which screen is open. It is an entry of the browser's history, so Back and a reload both work. */

import { sha256 } from "@noble/hashes/sha2.js";
import { signal } from "@preact/signals";
import { hex, joined, utf8 } from "../core/bytes";
import { records } from "./storage";

export type ScreenName =
  | "home"
  | "conversation"
  | "details"
  | "newRoom"
  | "invite"
  | "join"
  | "card"
  | "addContact"
  | "safety"
  | "newPassphrase"
  | "scan"
  | "backup"
  | "restore"
  | "settings"
  | "passcode";

interface Entry {
  name: ScreenName;
  /** The `tagOf` the conversation that the screen is about. */
  tag?: string;
  /** How many of the page's entries lie before it. */
  depth: number;
}

/** A browser saves its history to disk, and a room's id is in every invitation to it. */
export const tagOf = (id: string): string => hex(sha256(joined(records.peek().salt, utf8(id))));

const entry = (): Entry => (history.state as Entry | null) ?? { name: "home", depth: 0 };

export const screen = signal(entry());

function arrive(): void {
  screen.value = entry();
  scrollTo(0, 0);
}

history.scrollRestoration = "manual";
addEventListener("popstate", arrive);

export function go(name: ScreenName, id?: string): void {
  history.pushState({ name, tag: id && tagOf(id), depth: entry().depth + 1 }, "");
  arrive();
}

/** In the place of a screen whose job is done, so that Back skips it. */
export function goOn(name: ScreenName, id?: string): void {
  history.replaceState({ name, tag: id && tagOf(id), depth: entry().depth }, "");
  arrive();
}

let leaving: Entry | undefined;

/** A second call before the browser has moved would leave the page. */
function retreat(steps: number): void {
  if (!steps || leaving === screen.peek()) return;
  leaving = screen.peek();
  history.go(-steps);
}

export const goBack = (): void => retreat(Math.min(entry().depth, 1));
export const goHome = (): void => retreat(entry().depth);
