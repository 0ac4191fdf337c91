/** A passphrase: the reader needs only that, the text and the model. */

import type { KeyHolder, Keys, Recipient } from ".";
import { joined, utf8 } from "../bytes";
import { StegaError } from "../errors";
import { LINE_BREAK, lower, pattern, untyped } from "../story/characters";
import { argon2id } from "./argon2";

const ACCENTED =
  "00C0-024F 0386 0388-038A 038C 038E-0390 03AA-03B0 03CA-03CE 0400-04FF 0622-0626 06C0-06D3 " +
  "0929-095F 09CB-09CC 09DC-09DD 09DF 0B94 0BCA-0BCC 1E00-1EFF 304C-3094 30AC-30FA AC00-D7A3";
const COMPOSED = new RegExp(`[${pattern(ACCENTED)}]`, "gu");
const MARKS = new RegExp(`[${pattern("0300-036F 05B0-05C2 064B-0655 093C 094D")}]{2,32}`, "gu");

/** It both writes and reads. Each story has a salt of its own, so each guess costs an Argon2id. */
export class Passphrase implements Recipient, KeyHolder<undefined> {
  readonly saltBytes = 5;
  readonly saltSizes = { 3: this.saltBytes, 2: 8, 1: 10 };
  private readonly folded: string;

  constructor(private readonly passphrase: string) {
    this.folded = foldPassphrase(passphrase);
  }

  storyKey(salt: Uint8Array): Promise<Uint8Array> {
    return stretch(foldFurther(this.passphrase), joined(utf8("stega-bot 3 passphrase"), salt));
  }

  async keys(version: number, salt: Uint8Array, opening: Uint8Array): Promise<Keys<undefined>> {
    if (version === 3) return [[undefined, await this.storyKey(salt)]];
    const words = version === 1 ? this.passphrase.normalize("NFC").trim() : this.folded;
    return [[undefined, await stretch(words, joined(salt, opening))]];
  }
}

/** Format 2's rule: the same text however a keyboard types the same words. */
export function foldPassphrase(passphrase: string): string {
  const words = untyped(passphrase)
    .replace(LINE_BREAK, " ")
    .replace(/[\uff01-\uff5e]/g, (char) => String.fromCharCode(char.charCodeAt(0) - 0xfee0))
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replaceAll("\u2013", "-")
    .replaceAll("\u2014", "--")
    .replaceAll("\u06cc", "\u064a")
    .replaceAll("\u06a9", "\u0643")
    .split(" ")
    .filter(Boolean);
  if (!words.length) throw new StegaError("EmptyPassphrase");
  return words
    .join(" ")
    .replace(COMPOSED, (char) => char.normalize("NFD"))
    .replace(MARKS, (run) => run.normalize("NFD"))
    .replace(/^(["'([¿¡]*)(?:I\u0307|\u0131)/, "$1i") // A Turkish keyboard's two i's.
    .replace(/[^"'([¿¡]/, lower);
}

const KEYBOARDS: Partial<Record<string, string>> = {
  "\u0649": "\u064a",
  "\u060c": ",",
  "\u061b": ";",
  "\u061f": "?",
  "\u3001": ",",
  "\u3002": ".",
};
/** The dots of Russian's yo, a space after a mark, and one that may stand for a half-space. */
const KEYBOARD_EXTRAS =
  /(?<=[\u0415\u0435])\u0308|(?<=[,;?.!]) |(?<=[\u0620-\u06d3]) (?=[\u0620-\u06d3])/g;

/** Format 3's rule: format 2's, and then the letters and marks in which keyboards differ. */
export const foldFurther = (passphrase: string): string =>
  Array.from(foldPassphrase(passphrase), (char) => KEYBOARDS[char] ?? char)
    .join("")
    .replace(KEYBOARD_EXTRAS, "");

/** The Arabic and Persian yeh, Russian ye and yo, marks, a half-space, and a space in Persian. */
const LOOK_ALIKES =
  /[\u0649\u064a\u06cc\u0435\u0451\u0415\u0401\u060c\u061f\u3001\u3002]|\u200c|[\u0620-\u06d3] [\u0620-\u06d3]/;

/** Whether another keyboard may type it in a way that format 2's folding doesn't undo. */
export const hasLookAlikes = (passphrase: string): boolean =>
  LOOK_ALIKES.test(passphrase) || (/\P{ASCII}/u.test(passphrase) && /[,?.]/.test(passphrase));

/** Argon2id of a folded passphrase. */
export const stretch = (folded: string, salt: Uint8Array): Promise<Uint8Array> =>
  argon2id(utf8(folded), salt);
