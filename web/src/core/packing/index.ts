/** Packs a secret with the story's own coder, run the other way: its tokens give the bits. */

import data, { type Packing } from "built/data.json";
import { equalBytes, joined, textOf } from "../bytes";
import { type Bounds, boundsOf, Interval, Point } from "../coders/interval";
import { StegaError } from "../errors";
import { MAX_SECRET_BYTES } from "../limits";
import type { Model } from "../model";
import { PASS_TOKENS } from "../model/engine";
import { at, distinct, lengthOf, range, sortedBy } from "../sequences";

export type { Packing };

export const BY_LANGUAGE = data.formats[2].packing;

const { REQUEST, ENGLISH_WORDS } = data.packing;
const SIGN = new RegExp(data.packing.SIGN, "g");
const [RAW, RAW_END] = [0xff, 0x80];

/** Each window of tokens is a new sequence that recalls only the overlap, so time stays linear. */
const [WINDOW, OVERLAP] = [512, 32];
const FEW_TOKENS = 64;

/** Sizes come in steps, so that a story's length says less about its secret. */
export function paddedSize(size: number): number {
  const step = size <= 32 ? 2 : size <= 64 ? 4 : size <= 256 ? 16 : 32;
  return Math.max(4, Math.ceil(size / step) * step);
}

const padded = (packed: Uint8Array): Uint8Array =>
  joined(packed, new Uint8Array(paddedSize(packed.length) - packed.length));

/** The context that shares most with a text. No reader depends on the guess. */
function likeliest(text: string): number {
  const signsOf = (words: string): string[] => words.toLowerCase().match(SIGN) ?? [];
  const { contexts } = BY_LANGUAGE;
  const signs = signsOf(text.slice(0, WINDOW));
  const modes = sortedBy(range(0, contexts.length), (mode) => {
    const known = new Set(signsOf([...at(contexts, mode), mode ? "" : ENGLISH_WORDS].join(" ")));
    return -signs.filter((sign) => known.has(sign)).length;
  });
  return at(modes, 0);
}

/** The logits that predict `rows` tokens from `start` on, all in one window. */
function predictor(model: Model, context: readonly string[]) {
  const { before, after } = model.template;
  const fixed = [REQUEST, ...context].flatMap((text) => [...model.encode(text), ...after]);
  return (tokens: readonly number[], start: number, rows: number) => {
    const recalled = Math.max(start - (start % WINDOW) - OVERLAP, 0);
    return model.engine.logits(
      [...before, ...fixed, ...tokens.slice(recalled, start + rows - 1)],
      rows,
    );
  };
}

const tableOf = (model: Model, logits: Float32Array): Bounds =>
  boundsOf(model.engine.backend.odds(logits, 1));

/** None if it would take `limit` bytes or more. */
async function packed(
  model: Model,
  mode: number,
  tokens: readonly number[],
  limit: number,
): Promise<Uint8Array | undefined> {
  const predict = predictor(model, at(BY_LANGUAGE.contexts, mode));
  let interval = new Interval().narrow(BY_LANGUAGE.modes, mode);
  for (let start = 0; start < tokens.length; start += PASS_TOKENS) {
    const chunk = tokens.slice(start, start + PASS_TOKENS);
    for (const [i, logits] of (await predict(tokens, start, chunk.length)).entries()) {
      interval = interval.narrow(tableOf(model, logits), at(chunk, i));
    }
    if (paddedSize(interval.shortestBytes().length) >= limit) return undefined;
  }
  return padded(interval.shortestBytes());
}

export async function pack(model: Model, secret: Uint8Array): Promise<Uint8Array> {
  let best = padded(Uint8Array.from([RAW, ...secret, RAW_END]));
  const text = textOf(secret);
  const tokens = model.encode(text);
  const { end } = model.template;
  if (tokens.includes(end) || !equalBytes(model.tokenizer.bytes(tokens), secret)) return best;
  tokens.push(end);
  const guess = likeliest(text);
  // A few words in Latin letters can mislead the guess, and cost little to try both ways.
  const doubtful = tokens.length <= FEW_TOKENS && 2 * secret.length < 3 * lengthOf(text);
  for (const mode of distinct(doubtful ? [0, guess] : [guess])) {
    best = (await packed(model, mode, tokens, best.length)) ?? best;
  }
  return best;
}

/** Only for bytes that have been authenticated. Even so, the output is bounded. */
export async function unpack(
  model: Model,
  packed: Uint8Array,
  { contexts, modes } = BY_LANGUAGE,
): Promise<Uint8Array> {
  if (packed[0] === RAW) {
    const end = packed.findLastIndex(Boolean);
    if (packed[end] !== RAW_END) throw new StegaError("UnreadableSecret");
    return bounded(packed.slice(1, end));
  }
  const point = new Point(packed, (size) => new Uint8Array(size));
  const predict = predictor(model, at(contexts, point.choose(modes)));
  // A token is at least one byte.
  for (const tokens: number[] = []; tokens.length <= MAX_SECRET_BYTES;) {
    const token = point.choose(tableOf(model, at(await predict(tokens, tokens.length, 1), 0)));
    if (token === model.template.end) return bounded(model.tokenizer.bytes(tokens));
    tokens.push(token);
  }
  throw new StegaError("UnreadableSecret");
}

function bounded(secret: Uint8Array): Uint8Array {
  if (!secret.length || secret.length > MAX_SECRET_BYTES) throw new StegaError("UnreadableSecret");
  return secret;
}
