/** Format 1's alphabet: English words, single spaces and , . ! ? ; ' " - */

import { textOf } from "../../bytes";
import type { Alphabet, Position, State } from "../../story/alphabet";

type Moves = Partial<Record<string, Position>>;

const AFTER_WORD: Moves = { " ": "space", ",": "pause", ".": "stop" };
const MOVES: Partial<Record<Position, Moves>> = {
  space: { a: "word" },
  joint: { a: "word" },
  word: { a: "word", "-": "joint", "'": "apostrophe", ...AFTER_WORD },
  apostrophe: { a: "word", " ": "space" },
  pause: { " ": "space" },
  stop: { " ": "space" },
  closed: AFTER_WORD,
};
const QUOTE_OPENS: Moves = { space: "joint" };
const QUOTE_CLOSES: Moves = { word: "closed", pause: "pause", stop: "stop" };

const PIECE = /^ ?(?:['"-]?[A-Za-z]+|[,.!?;'"-]+)$/;
const ABBREVIATION = /^"?(Mr|Mrs|Ms|Dr|St|Prof|Capt|Lt|Sgt|Mt|[A-HJ-Z])\.$/;
const BANNED = new Set(
  `story stories title titled prompt premise chapter paragraph paragraphs narrative narrator
  protagonist plot reader readers character characters moral caf clich fianc`.split(/\s+/),
);

/** All that the grammar sees of a token: its letters as `a`, and its marks by kind. */
const outline = (piece: string): string =>
  piece
    .replace(/[A-Za-z]+/, "a")
    .replaceAll(";", ",")
    .replace(/[!?]/g, ".");

function after({ position, quoted = false }: State, mark: string): State | undefined {
  const quotes = quoted ? QUOTE_CLOSES : QUOTE_OPENS;
  const next = mark === '"' ? quotes[position] : MOVES[position]?.[mark];
  return next && { position: next, quoted: mark === '"' ? !quoted : quoted };
}

export const ENGLISH: Alphabet = {
  isListed: (char) => PIECE.test(char),
  advance(state, bytes) {
    const piece = textOf(bytes);
    if (!PIECE.test(piece)) return undefined;
    const marks = Array.from(outline(piece));
    return marks.reduce<State | undefined>((now, mark) => now && after(now, mark), state);
  },
  endsSentence: (state, word) =>
    state?.position === "stop" && !state.quoted && !ABBREVIATION.test(word.trim()),
  admitsWord: (_, word) => !BANNED.has(word.trim().toLowerCase()),
};
