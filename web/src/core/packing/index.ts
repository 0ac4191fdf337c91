/** Packs a secret with the story's own coder, run the other way: its tokens give the bits. */

import data from "built/data.json";
import { equalBytes, joined, textOf, utf8 } from "../bytes";
import { type Bounds, boundsOf, Interval, Point } from "../coders/interval";
import { StegaError } from "../errors";
import { MAX_SECRET_BYTES } from "../limits";
import type { Model } from "../model";
import { PASS_TOKENS } from "../model/engine";
import { at, distinct, lengthOf, range, sortedBy } from "../sequences";

export const { CONTEXTS, SMALLEST } = data.packing;
const { HEADING, ENGLISH_WORDS, FIELDS, MODES, GOES_ON } = data.packing;
const CODES = Object.keys(CONTEXTS);
const RAW = CODES.length;
const LENGTHS = boundsOf(
  range(1, MAX_SECRET_BYTES + 1).map((n) => Math.floor(MAX_SECRET_BYTES / n)),
);
const BYTES = range(0, 257);

/** Each window of tokens is a new sequence that recalls only the overlap, so time stays linear. */
const [WINDOW, OVERLAP] = [512, 32];
const FEW_TOKENS = 64;

const SIGN = new RegExp(data.packing.SIGN, "g");
const signsOf = (words: string): string[] => words.toLowerCase().match(SIGN) ?? [];
const KNOWN = Object.entries(CONTEXTS).map(([code, lines]) => {
  return {
    code,
    signs: new Set(signsOf([...lines, code === "en" ? ENGLISH_WORDS : ""].join(" "))),
  };
});

export interface Contents {
  secret: Uint8Array;
  /** As its writer gave it. Nothing vouches for it but the key. */
  sender?: string;
  /** Of a file. */
  name?: string;
}

/** Large sizes come in steps. A small one is blurred more by its story than a step would. */
function paddedSize(size: number): number {
  const step = size <= 32 ? 1 : size <= 64 ? 4 : size <= 256 ? 16 : 32;
  return Math.max(SMALLEST, Math.ceil(size / step) * step);
}

/** The one whose context shares most with a text. */
export function languageOf(text: string): string {
  const own = signsOf(text.slice(0, WINDOW));
  return at(
    sortedBy(KNOWN, ({ signs }) => -own.filter((sign) => signs.has(sign)).length),
    0,
  ).code;
}

/** The logits that predict `rows` tokens from `start` on, all in one window. */
export function logitsAt(
  model: Model,
  prefix: readonly number[],
  tokens: readonly number[],
  start: number,
  rows: number,
): Promise<Float32Array[]> {
  const recalled = Math.max(start - (start % WINDOW) - OVERLAP, 0);
  const seen = [...prefix, ...tokens.slice(recalled, start + rows - 1)];
  return model.engine.logits(seen, rows, prefix.length - 1);
}

export const boundsFor = (model: Model, logits: Float32Array): Bounds =>
  boundsOf(model.engine.backend.odds(logits, 1));

function prefixOf(model: Model, mode: number): number[] {
  const lines = at(Object.values(CONTEXTS), mode).map((line) => `- ${line}\n`);
  return model.encode(`${HEADING}${lines.join("")}-`);
}

const endsLine = (model: Model, token: number): boolean =>
  model.tokenizer.spelling(token).endsWith("\n");

export async function pack(model: Model, { secret, sender, name }: Contents): Promise<Uint8Array> {
  let interval = new Interval().narrow(FIELDS, (sender ? 1 : 0) + (name ? 2 : 0));
  for (const field of [sender, name]) {
    if (field) interval = await narrowed(model, interval, utf8(field));
  }
  const packed = (await narrowed(model, interval, secret)).shortestBytes();
  return joined(packed, new Uint8Array(paddedSize(packed.length) - packed.length));
}

/** After one field, in the shortest of the forms that are tried. */
async function narrowed(model: Model, before: Interval, field: Uint8Array): Promise<Interval> {
  let best = before.narrow(MODES, RAW).narrow(LENGTHS, field.length - 1);
  for (const byte of field) best = best.narrow(BYTES, byte);
  const text = textOf(field);
  const tokens = model.encode(` ${text}\n`);
  if (!equalBytes(model.tokenizer.bytes(tokens), joined(utf8(" "), field, utf8("\n")))) return best;
  const guess = CODES.indexOf(languageOf(text));
  // A few words in Latin letters can mislead the guess, and cost little to try both ways.
  const doubtful = tokens.length <= FEW_TOKENS && 2 * field.length < 3 * lengthOf(text);
  for (const mode of distinct(doubtful ? [0, guess] : [guess])) {
    const prefix = prefixOf(model, mode);
    let interval = before.narrow(MODES, mode);
    for (let start = 0; start < tokens.length && interval.carried < best.carried;) {
      const rows = Math.min(PASS_TOKENS, tokens.length - start);
      for (const logits of await logitsAt(model, prefix, tokens, start, rows)) {
        const token = at(tokens, start++);
        interval = interval.narrow(boundsFor(model, logits), token);
        if (endsLine(model, token)) interval = interval.narrow(GOES_ON, +(start < tokens.length));
      }
    }
    if (interval.carried < best.carried) best = interval;
  }
  return best;
}

export async function unpack(model: Model, packed: Uint8Array): Promise<Contents> {
  const point = new Point(packed, (size) => new Uint8Array(size));
  const fields = point.choose(FIELDS);
  const sender = fields & 1 ? textOf(await fieldAt(model, point)) : undefined;
  const name = fields & 2 ? textOf(await fieldAt(model, point)) : undefined;
  return { secret: await fieldAt(model, point), sender, name };
}

async function fieldAt(model: Model, point: Point): Promise<Uint8Array> {
  const mode = point.choose(MODES);
  if (mode === RAW) return new Uint8Array(point.choose(LENGTHS) + 1).map(() => point.choose(BYTES));
  const prefix = prefixOf(model, mode);
  // A token is at least one byte.
  for (const tokens: number[] = []; tokens.length < MAX_SECRET_BYTES + 2;) {
    const logits = await logitsAt(model, prefix, tokens, tokens.length, 1);
    tokens.push(point.choose(boundsFor(model, at(logits, 0))));
    if (endsLine(model, at(tokens, -1)) && !point.choose(GOES_ON)) {
      return bounded(model.tokenizer.bytes(tokens).slice(1, -1));
    }
  }
  throw new StegaError("UnreadableSecret");
}

export function bounded(secret: Uint8Array): Uint8Array {
  if (!secret.length || secret.length > MAX_SECRET_BYTES) throw new StegaError("UnreadableSecret");
  return secret;
}
