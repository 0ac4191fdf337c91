/** A byte-level BPE tokenizer for plain text: "<|im_end|>" from a user is ten characters. */

import { Tokenizer as Library } from "@huggingface/tokenizers";
import { utf8 } from "../bytes";

interface Definition {
  added_tokens: { id: number; content: string; special: boolean }[];
  model: { vocab: Record<string, number> };
}

/** Byte-level BPE writes these bytes as the characters from U+0100 on. */
const UNPRINTABLE = Array.from({ length: 256 }, (_, byte) => byte).filter(
  (byte) => byte < 33 || (byte > 126 && byte < 161) || byte === 173,
);

/** The library's `Digits` knows only 0-9, where the original splits off every script's. */
const DIGITS = /\{"individual_digits": ?(true|false), ?"type": ?"Digits"\}/g;

function splitDigits(_: string, singly: string): string {
  const pattern = { Regex: singly === "true" ? "\\p{N}" : "\\p{N}+" };
  return JSON.stringify({ type: "Split", pattern, behavior: "Isolated", invert: false });
}

export class Tokenizer {
  /** The tokens that are not the model's own spelling of text, such as the end of a turn. */
  readonly added: ReadonlyMap<number, string>;
  private readonly library: Library;

  constructor(json: string) {
    const definition = JSON.parse(json.replace(DIGITS, splitDigits)) as Definition;
    this.added = new Map(definition.added_tokens.map(({ id, content }) => [id, content]));
    const plain = definition.added_tokens.filter((token) => !token.special);
    this.library = new Library({ ...definition, added_tokens: plain }, {});
    // The library has made its own maps of these lists, and would keep them too: half its memory.
    Object.assign(definition.model, { vocab: {}, merges: [] });
    Object.assign(this.library.model ?? {}, { merges: [] });
  }

  encode(text: string): number[] {
    return text ? this.library.encode(text, { add_special_tokens: false }).ids : [];
  }

  bytes(tokens: readonly number[]): Uint8Array {
    return bytesIn(tokens.map((token) => this.spelling(token)).join(""));
  }

  /** A token's bytes, one in each character. A whole vocabulary takes little memory that way. */
  spelling(token: number): string {
    const added = this.added.get(token);
    if (added !== undefined) return spellingOf(added);
    return (this.library.id_to_token(token) ?? "").replace(/[\u0100-\u0143]/g, (char) =>
      String.fromCharCode(UNPRINTABLE[char.charCodeAt(0) - 256] ?? 0),
    );
  }
}

export const spellingOf = (text: string): string => String.fromCharCode(...utf8(text));

export const bytesIn = (spelling: string): Uint8Array =>
  Uint8Array.from(spelling, (char) => char.charCodeAt(0));
