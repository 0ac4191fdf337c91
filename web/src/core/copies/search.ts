/** Reads the places where one story may be, and then tries the cheapest repairs, within a budget. */

import { MAX_STORY_CHARS } from "../limits";
import type { Model } from "../model";
import { at, bisect, distinct } from "../sequences";
import { composed } from "../story/folding";
import type { Format } from "../story/format";
import type { Part } from "../story/parts";
import type { Reading, Transcript } from "../story/reader";
import { PUT_OFF, Repairer } from "./repairs";
import { firstLetters, respellings, unbroken } from "./spelling";
import { isSmall } from "./starts";

/** After each line. No table has it, so a lost last character is repaired as any other is. */
const END = " \0";

const MAX_GUESSES = 64;
/** Mending may cost this many readings of as much of the story as has made sense so far. */
const [BUDGET, LIGHT_BUDGET] = [4, 1];
/** What a reading costs before it makes any progress. */
const CONTEXT_TOKENS = 50;
const FIRST_CHUNK = 6;
/** A repair that takes a reading this many tokens on was probably right. */
const CONFIRMED = 3;
const DEAREST = 30;
const OTHER_PROFILE = 3;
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
    chunk: number,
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
    const origin = { start, line: form.straighten(cleaned) };
    const [best = "", ...others] = unbroken(this.model, form.straighten, cleaned).map(
      (line) => line + END,
    );
    const transcript = transcribe(best);
    this.transcripts.push(transcript);
    this.failed.push(() => {
      for (const [rank, line] of others.entries()) {
        const cost = doubt + 4 * (rank + 1);
        this.offer({ cost, make: () => transcribe(line), origin, carried: doubt });
      }
      const make = () => this.respell(transcript, transcribe, origin, doubt);
      this.offer({ cost: doubt + CHEAPEST_RESPELLING, make, origin, carried: doubt });
      this.offerRepairs(transcript, origin, doubt, 0);
      if (start && !isSmall(best)) return;
      const first = doubt + (isSmall(best) ? LOST_FIRST : CHEAPEST_RESPELLING);
      for (const [rank, line] of firstLetters(this.model, best).slice(0, FIRST_LETTERS).entries()) {
        this.offer({ cost: first + rank, make: () => transcribe(line), origin, carried: DEAREST });
      }
    });
    return this.attempt(transcript, origin, chunk);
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
    const budget = lightly ? LIGHT_BUDGET : BUDGET;
    for (const offer of this.failed) offer();
    const { engine } = this.model;
    const began = engine.spent;
    for (let guesses = 0; guesses < MAX_GUESSES;) {
      const guess = this.queue.pop();
      if (!guess || engine.spent - began >= budget * (CONTEXT_TOKENS + this.furthest)) break;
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
    await transcript.read(chunk);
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

  /** An opening came from no table, so only the tokenizer can say what is odd in it. */
  private respell(
    transcript: Transcript,
    transcribe: Transcribe,
    origin: Origin,
    doubt: number,
  ): undefined {
    const opening = transcript.context.vocabulary.text(transcript.tokens.slice(0, transcript.lead));
    for (const [gain, line] of respellings(this.model, transcript.line, opening.length)) {
      const cost = doubt + Math.max(RESPELLING - gain, CHEAPEST_RESPELLING - gain / 64);
      this.offer({ cost, make: () => transcribe(line), origin, carried: cost });
    }
  }
}
