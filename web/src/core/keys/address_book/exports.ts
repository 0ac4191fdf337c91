/** The text of an export file: a header, then a salt and AES-GCM's output in Base64. */

import { gcm } from "@noble/ciphers/aes.js";
import { base64, base64nopad } from "@scure/base";
import { equalBytes, joined, utf8 } from "../../bytes";
import { StegaError } from "../../errors";
import { foldPassphrase, stretch } from "../passphrase";
import { MAX_BOOK_BYTES } from "../../limits";
import { randomBytes } from "../../random";
import { distinct } from "../../sequences";
import { LINE_BREAK, untyped } from "../../story/characters";

const HEADER = "stega-bot contacts 1";
const SALT_BYTES = 16;
/** How each export's JSON starts. */
const OPENING = utf8('{"identity"');
/** In characters. The salt, a key in hexadecimal and the tag take this many. */
const SHORTEST = 128;
/** A signature's first words may pass for Base64, and only the tag shows where the export ends. */
const WORDS_AFTER = 64;

/** What a messenger or a mail program may put between two lines. */
const GAP = " >|*_~`";
const START = new RegExp(HEADER.replaceAll(" ", `[${GAP}]+`), "i");
const END = new RegExp(`[^A-Za-z0-9+/${GAP}]`);
const WORD = /[A-Za-z0-9+/]+/g;

async function cipherFor(passphrase: string, salt: Uint8Array) {
  const key = await stretch(foldPassphrase(passphrase), salt);
  return gcm(key.subarray(0, 32), key.subarray(32, 44), utf8(HEADER));
}

export async function seal(plain: Uint8Array, passphrase: string): Promise<string> {
  const salt = randomBytes(SALT_BYTES);
  const body = (await cipherFor(passphrase, salt)).encrypt(plain);
  return `${HEADER}\n${base64.encode(joined(salt, body)).replace(/.{1,76}/g, "$&\n")}`;
}

export async function unseal(text: string, passphrase: string): Promise<Uint8Array> {
  const words = findExport(text);
  let encoded = words.join("");
  const start = base64nopad.decode(encoded.slice(0, SHORTEST));
  const cipher = await cipherFor(passphrase, start.subarray(0, SALT_BYTES));
  for (const last of words.slice(-WORDS_AFTER).reverse()) {
    try {
      return cipher.decrypt(base64nopad.decode(encoded).subarray(SALT_BYTES));
    } catch {
      encoded = encoded.slice(0, -last.length);
    }
  }
  // This only chooses the message: the right key gives the same first bytes again.
  const expected = cipher.encrypt(OPENING).subarray(0, OPENING.length);
  const isRight = equalBytes(expected, start.subarray(SALT_BYTES, SALT_BYTES + OPENING.length));
  throw new StegaError("InvalidAddressBook", { cause: isRight ? "damaged" : "passphrase" });
}

/** The runs of Base64 under the header. It refuses any other file, and needs no passphrase. */
export function findExport(given: string): string[] {
  if (given.length > MAX_BOOK_BYTES) throw new StegaError("InvalidAddressBook");
  const text = untyped(given).replace(LINE_BREAK, " ");
  const sections = text.split(START).slice(1);
  if (!sections.length) {
    const isWide = START.test(text.replaceAll("\0", ""));
    throw new StegaError("InvalidAddressBook", { cause: isWide ? "encoding" : "" });
  }
  const found = sections
    .map((section): string[] => section.split(END, 1)[0]?.match(WORD) ?? [])
    .map((words) => ({ words, encoded: words.join("") }))
    .filter(({ encoded }) => encoded.length >= SHORTEST)
    .sort((one, other) => other.encoded.length - one.encoded.length);
  if (!found[0]) throw new StegaError("InvalidAddressBook", { cause: "damaged" });
  if (distinct(found.map(({ encoded }) => encoded.slice(0, SHORTEST))).length > 1) {
    throw new StegaError("InvalidAddressBook", { cause: "several" });
  }
  return found[0].words;
}
