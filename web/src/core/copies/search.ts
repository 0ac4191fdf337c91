/** Reads the places where one story may be, and then tries the cheapest repairs, within a budget. */

import { CURRENT } from "../formats";
import { MAX_STORY_CHARS } from "../limits";
import type { Model } from "../model";
import { PASS_TOKENS } from "../model/engine";
import { at, bisect, distinct, sum } from "../sequences";
import { composed } from "../story/folding";
import type { Format } from "../story/format";
import type { Part } from "../story/parts";
import type { Reading, Transcript } from "../story/reader";
import { END, PUT_OFF, Repairer } from "./repairs";
import { firstLetters, respellings, unbroken } from "./spelling";
import { isSmall } from "./starts";

const MAX_GUESSES = 64;
/** Mending may cost this many readings of as much of the story as has made sense so far. */
const [BUDGET, LIGHT_BUDGET] = [4, 1];
/** What a reading costs before it makes any progress. */
const CONTEXT_TOKENS = 50;
const FIRST_CHUNK = 6;
/** The bits of a first token that a writer would seldom pick. */
const ODD_START = 9;
/** A repair by surprise may cost less than nothing, and other line breaks should come first. */
const BEFORE_REPAIRS = 24;
/** Format 3's tables let in any text, so a reading is judged after each so many tokens. */
const CHECKED_CHUNK = 20;
/** About as many tokens as hold a check byte. */
const HEAD_TOKENS = 15;
/** The most that a guess may cost if no key fits a check byte. */
const DEAREST_LIGHTLY = 8;
/** A repair that takes a reading this many tokens on was probably right. */
const CONFIRMED = 3;
const DEAREST = 30;
const [OTHER_PROFILE, OTHER_WARMTH] = [3, 18];
const [RESPELLING, CHEAPEST_RESPELLING] = [24, 13];
/** The cost of putting back a first letter that seems lost, and how many are tried. */
const [LOST_FIRST, FIRST_LETTERS] = [1, 6];

export interface Opened<Label> {
  part: Part;
  form: Format;
  /** Of its message. */
  size: number;
  /** The label of the key that opened it. */
  key: Label;
  /** Its message's first bytes, which only its copies share. */
  storyId: Uint8Array;
}

/** What a reading's message holds, if its tag is right. */
export type Judge<Label> = (
  transcript: Transcript,
  reading: Reading,
) => Promise<Opened<Label> | undefined>;
export type Transcribe = (line: string) => Transcript;

export interface Found<Label> {
  opened: Opened<Label>;
  mended: boolean;
  start: number;
  /** The characters up to the payload's end. */
  length: number;
}

/** Where a story may start in the cleaned text, and the line there as it was given. */
interface Origin {
  start: number;
  line: string;
  transcribe: Transcribe;
}

interface Guess {
  cost: number;
  make: () => Transcript | undefined;
  origin: Origin;
  /** The cost that later repairs inherit, if this one proves right. */
  carried: number;
  putOff?: boolean;
}

/** Whether one profile follows a text as far as another, and is less surprised by it. */
function outdoes(one: Reading, other: Reading): boolean {
  const calmer = one.draft.bits * other.choices < other.draft.bits * one.choices;
  return one.lead === other.lead && one.choices >= other.choices && calmer;
}

const isChecked = ({ context }: Transcript): boolean => context.version === CURRENT.version;

const anyFits = ({ readings }: Transcript): boolean => readings.some(({ fits }) => fits);

/** Until a key fits, no further than the next check byte. */
function nextChunk(transcript: Transcript): number {
  if (anyFits(transcript)) return CHECKED_CHUNK;
  const read = transcript.readings[0]?.draft.tokens.length ?? 0;
  const undecided = transcript.readings.filter((one) => one.wantsMore && one.fits === undefined);
  const head = Math.min(transcript.lead, ...undecided.map(({ lead }) => lead)) + HEAD_TOKENS;
  return Math.min(Math.max(head - read, FIRST_CHUNK), PASS_TOKENS);
}

export class Search<Label> {
  /** The most choices that any reading has followed. */
  furthest = 0;
  /** What `read` was given, as far as it made sense. */
  readonly transcripts: Transcript[] = [];
  /** Dearest first. */
  private readonly queue: Guess[] = [];
  private readonly failed: (() => void)[] = [];
  private readonly unlikely: [Transcript, Reading, Origin][] = [];

  constructor(
    private readonly model: Model,
    private readonly judge: Judge<Label>,
  ) {}

  /** Reads the story at `start`. `doubt` is in bits, and defers its repairs. */
  async read(
    form: Format,
    text: string,
    start: number,
    transcribe: Transcribe,
    doubt: number,
    chunk = PASS_TOKENS,
  ): Promise<Found<Label> | undefined> {
    const given = text.slice(start, start + (MAX_STORY_CHARS * 9) / 8); // Room for line breaks.
    for (const copy of distinct([composed(given), given])) {
      const found = await this.readCopy(form, copy, start, transcribe, doubt, chunk);
      if (found) return found;
    }
    return undefined;
  }

  private readCopy(
    form: Format,
    cleaned: string,
    start: number,
    transcribe: Transcribe,
    doubt: number,
    chunk: number,
  ): Promise<Found<Label> | undefined> {
    const origin = { start, line: form.straighten(cleaned), transcribe };
    const [best = "", ...others] = unbroken(this.model, form.straighten, cleaned).map(
      (line) => line + END,
    );
    const transcript = transcribe(best);
    this.transcripts.push(transcript);
    this.failed.push(() => {
      const checked = isChecked(transcript);
      const read = Math.max(0, ...transcript.readings.map(({ draft }) => draft.text.length));
      for (const [rank, line] of others.entries()) {
        if (checked && line.startsWith(best.slice(0, read + 1))) continue;
        const cost = doubt + 4 * (rank + 1) - (checked ? BEFORE_REPAIRS : 0);
        this.offer({ cost, make: () => transcribe(line), origin, carried: doubt });
      }
      const make = () => this.respell(transcript, origin, doubt);
      this.offer({ cost: doubt + CHEAPEST_RESPELLING, make, origin, carried: doubt });
      this.offerRepairs(transcript, origin, doubt, 0);
      if (start && !isSmall(best)) return;
      const first = doubt + (isSmall(best) ? this.lostFirst(transcript) : CHEAPEST_RESPELLING);
      for (const [rank, line] of firstLetters(this.model, best).slice(0, FIRST_LETTERS).entries()) {
        this.offer({
          cost: first + rank,
          make: () => transcribe(line),
          origin,
          carried: 2 * DEAREST,
        });
      }
    });
    return this.attempt(transcript, origin, chunk);
  }

  /** The cost of a capital before a small first letter. Many a message starts with one. */
  private lostFirst(transcript: Transcript): number {
    if (!isChecked(transcript)) return LOST_FIRST;
    const isOdd = transcript.readings.every(
      ({ lead, draft }) => lead || (draft.surprisals[0] ?? ODD_START) >= ODD_START,
    );
    const isFirst = transcript === this.transcripts[0];
    return transcript.lead && isOdd && isFirst ? -2 * BEFORE_REPAIRS : CHEAPEST_RESPELLING;
  }

  /** Judges the readings that were put off as unlikely. */
  async reconsider(): Promise<Found<Label> | undefined> {
    for (const unlikely of this.unlikely.splice(0)) {
      const found = await this.judged(...unlikely);
      if (found) return found;
    }
    return undefined;
  }

  /** `lightly` suits a text that is probably undamaged. */
  async mend(lightly: boolean): Promise<Found<Label> | undefined> {
    const checked = this.transcripts.some(isChecked);
    const budget = lightly ? LIGHT_BUDGET * (checked ? 2 : 1) : BUDGET;
    for (const offer of this.failed) offer();
    const { engine } = this.model;
    const began = engine.spent;
    for (let guesses = 0; guesses < MAX_GUESSES;) {
      const guess = this.queue.pop();
      if (!guess || engine.spent - began >= budget * (CONTEXT_TOKENS + this.furthest)) break;
      if (lightly && checked && guess.cost > DEAREST_LIGHTLY) break;
      const transcript = guess.make();
      if (!transcript) continue;
      guesses++;
      const since = transcript.choices;
      engine.spent += Math.floor(since / 12); // For following the same choices again.
      const found = await this.attempt(transcript, guess.origin, FIRST_CHUNK);
      if (found) return found;
      const unconfirmed = Math.max(guess.cost - (guess.putOff ? PUT_OFF : 0), guess.carried);
      const inherited = transcript.choices - since >= CONFIRMED ? guess.carried : unconfirmed;
      this.offerRepairs(transcript, guess.origin, inherited, since);
    }
    return undefined;
  }

  private async attempt(
    transcript: Transcript,
    origin: Origin,
    chunk: number,
  ): Promise<Found<Label> | undefined> {
    if (isChecked(transcript)) return this.attemptChecked(transcript, origin);
    while (await transcript.read(chunk)) chunk = Math.min(2 * chunk, PASS_TOKENS);
    for (const reading of transcript.readings) {
      this.furthest = Math.max(this.furthest, reading.choices);
      if (origin.start && transcript.readings.some((other) => outdoes(other, reading))) {
        this.unlikely.push([transcript, reading, origin]);
      } else {
        const found = await this.judged(transcript, reading, origin);
        if (found) return found;
      }
    }
    return undefined;
  }

  private async attemptChecked(
    transcript: Transcript,
    origin: Origin,
  ): Promise<Found<Label> | undefined> {
    for (let going = true; going;) {
      going = await transcript.read(nextChunk(transcript));
      for (const reading of transcript.readings.filter(({ fits }) => fits !== false)) {
        this.furthest = Math.max(this.furthest, reading.choices);
        // Each opening may cost an Argon2id, so the others wait while one fits a key.
        const hasRival = transcript.readings.some((one) => one.fits && one.lead !== reading.lead);
        if (going && hasRival && !reading.fits) continue;
        const found = await this.judged(transcript, reading, origin);
        if (found) return found;
        // The first goes on, to find a slip in an opening.
        if (reading.fits === false && reading !== transcript.readings[0]) reading.wantsMore = false;
      }
    }
    return undefined;
  }

  private async judged(
    transcript: Transcript,
    reading: Reading,
    { start, line }: Origin,
  ): Promise<Found<Label> | undefined> {
    const opened = await this.judge(transcript, reading);
    if (!opened) return undefined;
    const { context, tokens } = transcript;
    const used = tokens.slice(0, reading.lead + reading.extractor.choicesFor(opened.size));
    const text = context.vocabulary.text(used).replace(/^ |\ufffd$/g, "");
    return { opened, mended: !line.startsWith(text), start, length: text.length };
  }

  /** Of two that cost the same, the earlier is tried first. */
  private offer(guess: Guess): void {
    if (guess.cost > DEAREST) return;
    const place = bisect(this.queue.length, (i) => at(this.queue, i).cost <= guess.cost);
    this.queue.splice(place, 0, guess);
  }

  /** A reading that strayed well before another one is probably under the wrong profile. */
  private offerRepairs(
    transcript: Transcript,
    origin: Origin,
    inherited: number,
    since: number,
  ): void {
    if (isChecked(transcript)) {
      this.offerChecked(transcript, origin, inherited, since);
      return;
    }
    for (const [rank, reading] of transcript.readings.entries()) {
      const rivals = transcript.readings.filter((other) => other.lead === reading.lead);
      const behind = Math.max(...rivals.map((other) => other.choices)) - reading.choices;
      const base = inherited + (rank ? OTHER_PROFILE : 0) + Math.min(behind / 4, OTHER_PROFILE + 1);
      for (const { cost, slip, apply } of new Repairer(transcript, reading).repairs(since)) {
        this.offer({
          cost: base + cost,
          make: apply,
          origin,
          carried: base + slip / 2,
          putOff: !slip,
        });
      }
    }
  }

  /** With no key that fits, the slip may be in an opening, so such a repair is read anew. */
  private offerChecked(
    transcript: Transcript,
    origin: Origin,
    inherited: number,
    since: number,
  ): void {
    const fitting = transcript.readings.filter(({ fits }) => fits);
    for (const reading of fitting.length ? fitting : transcript.readings.slice(0, 1)) {
      const isUsual = reading.draft.profile === at(transcript.readings, 0).draft.profile;
      const base =
        inherited + (isUsual ? 0 : OTHER_WARMTH) + (reading.fits ? 0 : this.handicap(reading));
      const mayBeOpening = !reading.fits && transcript.lead > reading.lead;
      for (const { cost, slip, line, apply } of new Repairer(transcript, reading).bySurprise(
        since,
      )) {
        const make = mayBeOpening && slip ? () => origin.transcribe(line()) : apply;
        this.offer({
          cost: base + cost,
          make,
          origin,
          carried: inherited + 2 * slip,
          putOff: !slip,
        });
      }
    }
  }

  /** A reading that no key fits counts for as much less as it follows worse than the first. */
  private handicap({ draft: { surprisals } }: Reading): number {
    const rival = this.transcripts[0]?.readings[0]?.draft.surprisals ?? [];
    const worse = sum(surprisals.slice(0, rival.length)) - sum(rival.slice(0, surprisals.length));
    return Math.max(worse, 0) + (this.transcripts.some(anyFits) ? DEAREST : 0);
  }

  /** An opening came from no table, so only the tokenizer can say what is odd in it. */
  private respell(transcript: Transcript, origin: Origin, doubt: number): undefined {
    const opening = transcript.context.vocabulary.text(transcript.tokens.slice(0, transcript.lead));
    for (const [gain, line] of respellings(this.model, transcript.line, opening.length)) {
      const cost = doubt + Math.max(RESPELLING - gain, CHEAPEST_RESPELLING - gain / 64);
      this.offer({ cost, make: () => origin.transcribe(line), origin, carried: cost });
    }
  }
}
