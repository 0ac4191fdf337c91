/** The alphabet: the letters of many scripts, digits, and the marks that chats leave alone. */

import { at, bisect } from "../sequences";
import { LETTERS, listed, pattern, PICTURES, UNSPACED_LETTERS } from "./characters";

const MEMBERS = {
  small: "0061-007A",
  letter: `0041-005A ${LETTERS}`,
  unspaced: UNSPACED_LETTERS,
  digit: "0030-0039",
  picture: PICTURES,
  pause: "002C 003A-003B 060C 061B",
  stop: "0021 003F 0589 061F 06D4 0964 1362",
  widePause: "3001 FF0C FF1A-FF1B",
  wideStop: "3002 FF01 FF1F",
  "(": "0028 300A 300C 300E FF08",
  ")": "0029 300B 300D 300F FF09",
  sign: "0024 00A1 00A3 00BF 20AC",
  dash: "2013-2014",
  " ": "0020",
  ".": "002E",
  "'": "0027",
  '"': "0022",
  "-": "002D",
  "/": "002F",
  "&": "0026",
  "%": "0025",
};
type Kind = keyof typeof MEMBERS;

const SPANS = Object.entries(MEMBERS)
  .flatMap(([kind, ranges]) =>
    listed(ranges).map(([first, last]) => ({ first, last, kind: kind as Kind })),
  )
  .sort((a, b) => a.first - b.first);

/** Of the listed characters between two code points. */
function kindsBetween(first: number, last: number): Kind[] {
  const start = bisect(SPANS.length, (i) => at(SPANS, i).last >= first);
  const end = bisect(SPANS.length, (i) => at(SPANS, i).first > last);
  return SPANS.slice(start, end).map((span) => span.kind);
}

function isListed(char: string): boolean {
  const code = char.codePointAt(0) ?? 0;
  return kindsBetween(code, code).length > 0;
}

export type Position =
  | "space"
  | "joint"
  | "word"
  | "number"
  | "unspaced"
  | "closed"
  | "picture"
  | "apostrophe"
  | "dash"
  | "wide stop"
  | "pause"
  | "closed stop"
  | "number pause"
  | "stop"
  | "dot"
  | "number dot";

export interface State {
  position: Position;
  quoted?: boolean;
  bracketed?: boolean;
  /** The first bytes of a character that the next token must go on with. */
  pending?: readonly number[] | undefined;
}

export interface Alphabet {
  /** Whether a story may have this character anywhere. */
  isListed(char: string): boolean;
  /** The state after a token's bytes, unless it can't come here. */
  advance(state: State, bytes: Uint8Array): State | undefined;
  /** Whether a text in `state`, whose last word is `word`, is complete. */
  endsSentence(state: State | undefined, word: string): boolean;
  /** For a word that leaves the text in `state`. */
  admitsWord(state: State, word: string): boolean;
}

type Moves = Partial<Record<Kind, Position>>;

const TEXT: Moves = { small: "word", letter: "word", unspaced: "unspaced", digit: "number" };
const SPACE: Moves = { " ": "space" };
const MARKS: Moves = {
  ...SPACE,
  pause: "pause",
  ".": "dot",
  stop: "stop",
  widePause: "unspaced",
  wideStop: "wide stop",
  dash: "dash",
  picture: "picture",
};
const WORD: Moves = { ...TEXT, ...MARKS, "-": "joint", "/": "joint", "'": "apostrophe" };
const STOP: Moves = { ...SPACE, ".": "stop", stop: "stop" };

const MOVES: Record<Position, Moves> = {
  space: { ...TEXT, sign: "joint", "&": "pause", "-": "pause", dash: "dash", picture: "picture" },
  joint: { ...TEXT, sign: "joint" },
  word: WORD,
  number: { ...WORD, pause: "number pause", ".": "number dot", "%": "closed" },
  unspaced: { ...TEXT, ...MARKS },
  closed: { ...MARKS, unspaced: "unspaced" },
  picture: MARKS,
  apostrophe: { ...TEXT, ...SPACE },
  dash: { ...TEXT, ...SPACE },
  "wide stop": { ...TEXT, ...SPACE },
  pause: SPACE,
  "closed stop": SPACE,
  "number pause": { ...SPACE, digit: "number" },
  stop: STOP,
  dot: { ...STOP, small: "word" },
  "number dot": { ...STOP, digit: "number" },
};

type Leads = Partial<Record<Position, Position>>;

const OPENS: Leads = { space: "joint", dash: "joint", unspaced: "joint", "wide stop": "joint" };
const STOPS: Leads = {
  dot: "closed stop",
  "number dot": "closed stop",
  stop: "closed stop",
  "closed stop": "closed stop",
  "wide stop": "wide stop",
};
const CLOSES: Leads = {
  ...STOPS,
  word: "closed",
  number: "closed",
  unspaced: "closed",
  closed: "closed",
};
const QUOTE_CLOSES: Leads = { ...CLOSES, pause: "pause", "number pause": "pause" };

function afterKind(state: State, kind: Kind): State | undefined {
  let { quoted = false, bracketed = false } = state;
  let position = MOVES[state.position][kind];
  if (kind === '"') {
    position = (quoted ? QUOTE_CLOSES : OPENS)[state.position];
    quoted = !quoted;
  } else if (kind === (bracketed ? ")" : "(")) {
    position = (bracketed ? CLOSES : OPENS)[state.position];
    bracketed = !bracketed;
  }
  return position && { position, quoted, bracketed };
}

/** Part of a character passes if some character that starts so would. */
function afterByte(state: State, byte: number): State | undefined {
  const pending = [...(state.pending ?? []), byte];
  const [lead = 0, ...rest] = pending;
  if (state.pending ? byte >> 6 !== 2 : byte >= 0x80 && byte < 0xc2) return undefined;
  const size = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  const high = size === 1 ? lead : lead & (0xff >> (size + 1));
  const code = rest.reduce((bits, next) => (bits << 6) | (next & 0x3f), high);
  const open = 6 * (size - pending.length);
  const first = Math.max(code << open, at([0, 0x80, 0x800, 0x10000], size - 1));
  const last = ((code + 1) << open) - 1;
  if (first > last) return undefined;
  for (const kind of kindsBetween(first, last)) {
    const end = afterKind(state, kind);
    if (end) return open ? { ...state, pending } : end;
  }
  return undefined;
}

export function advance(state: State, bytes: Uint8Array): State | undefined {
  return bytes.reduce<State | undefined>((now, byte) => now && afterByte(now, byte), state);
}

const ABBREVIATION = /^["(]?(Mr|Mrs|Ms|Dr|St|Prof|Capt|Lt|Sgt|Mt|[A-HJ-Z]|[ap]|[ap]\.m)\.$/;

export function endsSentence(state: State | undefined, word: string): boolean {
  if (!state || state.quoted || state.bracketed || state.pending) return false;
  return state.position in STOPS && !ABBREVIATION.test(word.trim());
}

/** With these words a model talks about its task instead of doing it, or starts a link. */
const SHOP_TALK =
  "story|stories|title|titled|prompt|premise|chapter|paragraph|paragraphs|sentence|sentences|" +
  "narrative|narrator|protagonist|reader|readers|moral|user|assistant|ai|http|https|www";

const REFUSED = [
  new RegExp(`^[ "(]*(${SHOP_TALK})$`, "i"),
  /[.!?]{4}|(?<![ 0-9][ap])\.[a-z]|\.[a-ln-z]|\.m[a-z]/, // Only a.m and p.m pass.
  new RegExp(`[${pattern(PICTURES)}]`, "u"),
];

function admitsWord(state: State, word: string): boolean {
  const lead = state.pending?.[0];
  return lead !== 0xe2 && lead !== 0xf0 && !REFUSED.some((refused) => refused.test(word));
}

export const SCRIPTS: Alphabet = { isListed, advance, endsSentence, admitsWord };
