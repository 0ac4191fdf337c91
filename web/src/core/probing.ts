/**
 * Looks for one story in one passage, at a bounded cost.
 *
 * Most stories are someone else's, so refusing one must be cheap. That needs no key: a text that
 * stays inside a model's tables for a whole message is that model's, and has little wrong with it.
 */

import { hex, joined } from "./bytes";
import { MAX_BEGIN_CHARS, OPENING_SENTENCES } from "./limits";
import { endsSoon, mayBeStory, type Passage, REACH, STOP } from "./mending/passages";
import { type Found, Search } from "./mending/search";
import { isSmall, type Start, withItsMark } from "./mending/starts";
import type { Model } from "./model";
import { type KeySource, type Part, transcribe, unseal } from "./rowless";
import { at, sortedBy } from "./sequences";
import { DEFAULT, TRIED } from "./story/profiles";
import type { Transcript } from "./story/reader";

/** A salt may cost an Argon2id. */
const [MAX_STARTS, MAX_SALTS, SALTS_FOR_MENDING] = [16, 7, 2];
/** The work, in tokens, that a passage's starts may take, and more as a text makes sense. */
const [ALLOWANCE, ALLOWANCE_PER_TOKEN] = [300, 3];
/** Ordinary text seldom stays in the tables for this many tokens. Only one that does is mended. */
const STORY_LIKE = 12;
/** In bytes: a salt, a tag and the shortest packed secret. */
const SMALLEST_MESSAGE = 20;
const FIRST_CHUNK = 12;

/** Why nothing opened, as far as that shows with no key. The most telling comes first. */
export const CAUSES = ["beginning", "key", "changed", "none"] as const;
export type Cause = (typeof CAUSES)[number];

/** One way to read a passage. */
export interface Place {
  offset: number;
  /** Of the opening. */
  sentences: [fewest: number, most: number];
  doubt: number;
  /** It is read whatever it costs, so an exact copy always opens. */
  assured: boolean;
}

const rankOf = ({ offset, doubt }: Start): number => offset + REACH * doubt;

/** The likeliest first. It needs no model. */
export function placesIn(cleaned: string, passage: Passage): Place[] {
  const doubted = passage.starts.map((start) => withHeader(cleaned, passage, start));
  const likeliest = at(sortedBy(doubted, rankOf), 0);
  const places = doubted.flatMap((start) => {
    const assured = start === likeliest || (passage.leading && start.offset === passage.offset);
    return placesAt(cleaned, start, assured);
  });
  return sortedBy(places, rankOf);
}

/** A header reads as the start of the story's first sentence, which has a clear start in it. */
function withHeader(cleaned: string, passage: Passage, { offset, doubt }: Start): Start {
  const stop = offset + cleaned.slice(offset, offset + REACH).search(STOP);
  const header = passage.starts.some(
    (other) =>
      !other.doubt &&
      offset < other.offset &&
      other.offset < stop &&
      !isSmall(cleaned.charAt(other.offset)),
  );
  return { offset, doubt: doubt + (header ? 0.8 : 0) };
}

function placesAt(cleaned: string, start: Start, assured: boolean): Place[] {
  const ahead = cleaned.slice(start.offset, start.offset + 2 * REACH);
  if (!mayBeStory(ahead)) return [];
  return withItsMark(cleaned, start.offset).flatMap((offset, rank): Place[] => {
    const first: Place = { offset, sentences: [1, 1], doubt: start.doubt + 0.3 * rank, assured };
    if (!STOP.test(ahead.slice(0, MAX_BEGIN_CHARS))) return [first];
    return [first, { ...first, sentences: [2, OPENING_SENTENCES], doubt: first.doubt + 0.7 }];
  });
}

export class Probe {
  /** Whether the text stayed in the model's tables for as long as a message is. */
  whole = false;
  /** Whether it did so after its first sentence, as nearly every undamaged story does. */
  private plain = false;
  private beheaded = false;
  private readonly bodies: [begin: number, end: number][] = [];
  private readonly search: Search<Part>;
  private readonly salts = new Set<string>();
  private mostSalts = MAX_SALTS;

  constructor(
    private readonly model: Model,
    private readonly source: KeySource,
    private readonly cleaned: string,
  ) {
    const keys: KeySource["keys"] = (...given) => this.rationed(...given);
    this.search = new Search(model, (reading) => unseal({ keys }, reading));
  }

  /** How far the text read like a story's body, or 0. */
  get end(): number {
    return Math.max(0, ...this.bodies.map(([, end]) => end));
  }

  get cause(): Cause {
    if (!this.bodies.length) return "none";
    if (this.beheaded) return "beginning";
    return this.whole ? "key" : "changed";
  }

  /** The story as it stands. */
  async read(places: Place[]): Promise<Found<Part> | undefined> {
    const { model, cleaned, search } = this;
    const began = model.engine.spent;
    let reserved = places.filter((place) => place.assured).length;
    this.beheaded = places.slice(0, 1).some(({ offset }) => isSmall(cleaned.charAt(offset)));
    for (const place of places) {
      const { offset, sentences, doubt, assured } = place;
      reserved -= +assured;
      this.mostSalts = assured ? Infinity : MAX_SALTS - SALTS_FOR_MENDING;
      const exhausted =
        model.engine.spent - began >= ALLOWANCE + ALLOWANCE_PER_TOKEN * search.furthest ||
        search.transcripts.length + reserved >= MAX_STARTS ||
        this.salts.size >= this.mostSalts;
      // No story starts inside another.
      const inside = doubt >= 1 && this.bodies.some(([a, b]) => a <= offset && offset < b);
      const needless = this.plain && doubt > 1 && sentences[0] > 1;
      if ((exhausted || inside || needless) && !assured) continue;
      const read = (line: string) => transcribe(model, TRIED, sentences, line);
      const found = await search.read(cleaned, offset, read, 3 * doubt, FIRST_CHUNK);
      if (found) return found;
      this.note(place, at(search.transcripts, -1));
    }
    this.mostSalts = this.salts.size + SALTS_FOR_MENDING;
    return search.reconsider();
  }

  async mend(): Promise<Found<Part> | undefined> {
    if (this.search.furthest < STORY_LIKE) return undefined;
    this.mostSalts = this.salts.size + MAX_SALTS;
    return this.search.mend(this.plain && !this.beheaded && endsSoon(this.cleaned, this.end));
  }

  private note({ offset, assured, sentences }: Place, transcript: Transcript): void {
    for (const reading of transcript.readings) {
      const { choices, draft, lead } = reading;
      if (choices < 2 * STORY_LIKE) continue;
      const opening = draft.vocabulary.text(draft.tokens.slice(0, lead));
      this.bodies.push([offset + opening.length + 4, offset + draft.text.length]);
      // Wider tables than the default's let in much that is damaged, or another model's.
      const narrow = draft.profile.top_k <= DEFAULT.top_k;
      if (!narrow || !reading.extractor.holds(SMALLEST_MESSAGE)) continue;
      this.whole = true;
      this.plain ||= assured && sentences[0] === 1;
    }
  }

  private async rationed(salt: Uint8Array, opening: Uint8Array): ReturnType<KeySource["keys"]> {
    const name = hex(joined(salt, opening));
    if (!this.salts.has(name) && this.salts.size >= this.mostSalts) return [];
    this.salts.add(name);
    return this.source.keys(salt, opening);
  }
}
