/** What is written after the payload. No reader follows it. */

import type { Language, Style } from "built/data.json";
import { at } from "../../sequences";
import { type Draft, Stuck } from "../../story/tables";
import type { Pen } from "./pen";
import { CALM, VARIED } from "../../story/profiles";
import { hasRemark } from "./remarks";

const TRIES = 3;
/** A text is finished where the model would end its turn this often. */
const READY = 0.4;
/** For the rest of the payload's last sentence, and a closing one. */
const TAIL_WORDS = 22;
const SHORTEST_CLOSE = 6;
/** A story has at most this many times the words that its rate promises. */
const SLACK = 1.45;

/**
 * The rest of the sentence, and a closing one if the text needs it and has room. A `spare` one is
 * always written, so that a copy can lose it.
 */
export async function ending(
  pen: Pen,
  style: Style,
  language: Language,
  spare: boolean,
): Promise<void> {
  const { draft } = pen;
  const rate = draft.profile.bits_per_word;
  const most = rate && !spare ? (SLACK * draft.bits) / rate : Infinity;
  const room = spare ? Infinity : Math.min(most, draft.words + TAIL_WORDS);
  draft.profile = CALM;
  await pen.endSentence(0);
  if (draft.words > most) throw new Stuck();
  if (!spare && (room - draft.words < SHORTEST_CLOSE || (await finished(pen)))) return;
  pen.whisper(language.space + style.wind_up);
  for (let tries = 0; tries < TRIES; tries++) {
    pen.draft = draft.copy();
    if (await closed(pen, draft, Math.min(room, draft.words + TAIL_WORDS), language)) return;
  }
  if (spare) throw new Stuck();
  pen.draft = draft;
}

async function finished(pen: Pen): Promise<boolean> {
  const { engine, template } = pen.context.model;
  const odds = engine.backend.odds(await pen.logits(), 1);
  return at(odds, template.end) >= READY * odds.reduce((total, weight) => total + weight);
}

/** Writes one more sentence, and says whether it is fit to keep. */
async function closed(pen: Pen, before: Draft, room: number, language: Language): Promise<boolean> {
  const { draft } = pen;
  draft.profile = VARIED;
  await pen.token();
  draft.profile = CALM;
  while (!draft.complete && draft.words <= room) {
    await pen.token(draft.words - before.words > 4 ? pen.eagerly : undefined);
  }
  const start = before.text.length;
  return (
    draft.complete &&
    before.words + 4 <= draft.words &&
    draft.words <= room &&
    !before.text.includes(draft.text.slice(start).trim()) &&
    !hasRemark(pen.context.prompt, draft.text, start, language)
  );
}
