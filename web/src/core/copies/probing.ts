/**
 * Looks for one story in one passage, at a bounded cost.
 *
 * Most stories are someone else's, so refusing one must be cheap. That needs no key: a text that
 * stays inside a model's tables for a whole message is that model's, and has little wrong with it.
 */

import { ABROAD } from "../formats/v2/context";
import type { KeyHolder } from "../keys";
import { MAX_BEGIN_CHARS } from "../limits";
import type { Model } from "../model";
import { at, sortedBy, sum } from "../sequences";
import type { Format } from "../story/format";
import { HEADER_BYTES } from "../story/parts";
import { DEFAULT, OTHER_LANGUAGES } from "../story/profiles";
import { openingOf, type Reading, tokensOf, Transcript } from "../story/reader";
import { endsSoon, mayBeStory, type Passage, REACH, STOP } from "./passages";
import { type Found, Search } from "./search";
import { isSmall, type Start, withItsMark } from "./starts";
import { KeyTrials } from "./unsealing";

/** A salt may cost an Argon2id. */
const [MAX_STARTS, MAX_SALTS, SALTS_FOR_MENDING] = [16, 7, 2];
/** The work, in tokens, that a passage's starts may take, and more as a text makes sense. */
const [ALLOWANCE, ALLOWANCE_PER_TOKEN] = [300, 3];
/** Ordinary text seldom stays in the tables for this many tokens. Only one that does is mended. */
const STORY_LIKE = 12;
/** In bytes: a salt, a tag and the shortest packed secret. */
const SMALLEST_MESSAGE = 20;
/** What the words of that message promise, less the steering's lag. */
const FEWEST_BITS = 150;
const DEVIATIONS = 3;
/** The candidates that the narrowest profile has. */
const LIKELY = 8;
const FIRST_CHUNK = 12;

/** Why nothing opened, as far as that shows with no key. The most telling comes first. */
export const CAUSES = ["beginning", "key", "changed", "none"] as const;
export type Cause = (typeof CAUSES)[number];

/** One way to read a passage. */
export interface Lookup {
  form: Format;
  offset: number;
  /** Of the opening. */
  sentences: [fewest: number, most: number];
  doubt: number;
  /** It is read whatever it costs, so an exact copy always opens. */
  assured: boolean;
}

const rankOf = ({ offset, doubt }: Start): number => offset + REACH * doubt;

/** The likeliest first, as is the likeliest of `forms`. It needs no model. */
export function lookupsIn(cleaned: string, passage: Passage, forms: readonly Format[]): Lookup[] {
  const doubted = passage.starts.map((start) => withHeader(cleaned, passage, start));
  const likeliest = at(sortedBy(doubted, rankOf), 0).offset;
  const lookups = forms.flatMap((form, age) =>
    doubted.flatMap(({ offset, doubt }) => {
      const assured = offset === likeliest || (passage.leading && offset === passage.offset);
      return lookupsAt(cleaned, form, { offset, doubt: doubt + age / 2 }, assured);
    }),
  );
  return sortedBy(lookups, rankOf);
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

function lookupsAt(cleaned: string, form: Format, start: Start, assured: boolean): Lookup[] {
  const ahead = cleaned.slice(start.offset, start.offset + 2 * REACH);
  if (!mayBeStory(form.alphabet, form.clean(ahead))) return [];
  const offsets = form.version === 1 ? [start.offset] : withItsMark(cleaned, start.offset);
  return offsets.flatMap((offset, rank): Lookup[] => {
    const doubt = start.doubt + 0.3 * rank;
    const first: Lookup = { form, offset, sentences: [1, 1], doubt, assured };
    if (form.openingSentences === 1 || !STOP.test(ahead.slice(0, MAX_BEGIN_CHARS))) return [first];
    return [first, { ...first, sentences: [2, form.openingSentences], doubt: doubt + 0.7 }];
  });
}

/** Wider tables than the default's let in much that is damaged, or another model's. */
const isWhole = ({ draft, extractor }: Reading): boolean =>
  draft.profile.top_k <= DEFAULT.top_k && extractor.holds(SMALLEST_MESSAGE);

/**
 * Whether a whole reading rules out other models: it looks like draws from these tables.
 *
 * Another model's story is more surprising than those. If its tables were short, it seldom picks
 * an unlikely candidate instead.
 */
function isTheModelsOwn({ draft, tables, lead }: Reading, prompt: string): boolean {
  if (draft.words * (draft.profile.bits_per_word ?? 0) < FEWEST_BITS) return false;
  // In English, another model's story under `paper` looks the same.
  if (draft.profile.name === OTHER_LANGUAGES.name && prompt !== ABROAD) return false;
  let [expected, variance, unlikely, expectedUnlikely] = [0, 0, 0, 0];
  for (const [index, token] of draft.tokens.slice(lead).entries()) {
    const { tokens, weights } = at(tables, index);
    const total = sum(weights);
    const chances = weights.map((weight) => weight / total);
    const mean = sum(chances.map((chance) => -chance * Math.log2(chance)));
    expected += mean;
    variance += sum(chances.map((chance) => chance * Math.log2(chance) ** 2)) - mean ** 2;
    if (tokens.indexOf(token) >= LIKELY) unlikely++;
    expectedUnlikely += sum(chances.slice(LIKELY));
  }
  const typical = (draft.bits - expected) ** 2 <= DEVIATIONS ** 2 * variance;
  return typical && unlikely >= expectedUnlikely / 3;
}

export class Probe<Label> {
  /** Whether the text stayed in the model's tables for as long as a message is. */
  whole = false;
  /** Whether no other model need read it. */
  certain = false;
  /** Whether it is whole after its first sentence, as nearly every undamaged story is. */
  private plain = false;
  private beheaded = false;
  private readonly bodies: { form: Format; begin: number; end: number }[] = [];
  private readonly promising = new Map<number, Format>();
  private readonly keys: KeyTrials<Label>;
  private readonly search: Search<Label>;

  constructor(
    private readonly model: Model,
    holders: readonly KeyHolder<Label>[],
    private readonly cleaned: string,
  ) {
    this.keys = new KeyTrials(holders, MAX_SALTS);
    this.search = new Search(model, (...given) => this.keys.judge(...given));
  }

  /** How far the text read like a story's body, or 0. */
  get end(): number {
    return Math.max(0, ...this.bodies.map(({ end }) => end));
  }

  get cause(): Cause {
    if (!this.bodies.length) return "none";
    if (this.beheaded) return "beginning";
    return this.whole ? "key" : "changed";
  }

  /** The story as it stands. */
  async read(lookups: Lookup[]): Promise<Found<Label> | undefined> {
    const { model, cleaned, search, keys } = this;
    const began = model.engine.spent;
    let reserved = lookups.filter((lookup) => lookup.assured).length;
    this.beheaded = lookups.slice(0, 1).some(({ offset }) => isSmall(cleaned.charAt(offset)));
    for (const lookup of lookups) {
      const { form, offset, sentences, doubt, assured } = lookup;
      if (assured) reserved--;
      keys.most = assured ? Infinity : MAX_SALTS - SALTS_FOR_MENDING;
      // The formats' tables are alike, so what made sense in another may be this one's story.
      const promising = (this.promising.get(offset) ?? form) !== form;
      const allowance = promising ? Infinity : ALLOWANCE + ALLOWANCE_PER_TOKEN * search.furthest;
      const exhausted =
        model.engine.spent - began >= allowance ||
        search.transcripts.length + reserved >= MAX_STARTS ||
        keys.salts.size >= keys.most;
      const needless =
        (doubt >= 1 && this.isInside(lookup)) || (this.plain && doubt > 1 && sentences[0] > 1);
      if ((exhausted || needless) && !assured) continue;
      const transcribe = (line: string) => this.transcribe(lookup, line);
      const found = await search.read(form, cleaned, offset, transcribe, 3 * doubt, FIRST_CHUNK);
      if (found) return found;
      this.note(lookup, at(search.transcripts, -1));
    }
    keys.most = keys.salts.size + SALTS_FOR_MENDING;
    return search.reconsider();
  }

  async mend(): Promise<Found<Label> | undefined> {
    if (this.search.furthest < STORY_LIKE) return undefined;
    this.keys.most = this.keys.salts.size + MAX_SALTS;
    return this.search.mend(this.plain && !this.beheaded && endsSoon(this.cleaned, this.end));
  }

  /** No story starts inside another. */
  private isInside({ form, offset }: Lookup): boolean {
    return this.bodies.some(
      (body) => body.form === form && body.begin <= offset && offset < body.end,
    );
  }

  private note({ form, offset, assured, sentences }: Lookup, transcript: Transcript): void {
    for (const reading of transcript.readings) {
      const { choices, draft, lead } = reading;
      if (choices >= 2 * STORY_LIKE) {
        const begin = offset + draft.vocabulary.text(draft.tokens.slice(0, lead)).length + 4;
        this.bodies.push({ form, begin, end: offset + draft.text.length });
        if (!this.promising.has(offset)) this.promising.set(offset, form);
      }
      if (!isWhole(reading)) continue;
      this.whole = true;
      if (assured && sentences[0] === 1) {
        this.plain = true;
        this.certain ||= isTheModelsOwn(reading, transcript.context.prompt);
      }
    }
  }

  /** Readings under each profile, after each number of opening sentences. */
  private transcribe({ form, sentences: [fewest, most] }: Lookup, given: string): Transcript {
    const line = form.clean(given); // The paste was cleaned by the newest format's rules.
    const tokens = tokensOf(this.model, line);
    const { context, ends } = openingOf(this.model, form, tokens, most);
    const overhead = this.keys.largestSalt(form) + form.envelope.tagBytes + HEADER_BYTES;
    const ways = ends
      .slice(fewest - 1)
      .flatMap((lead) =>
        form.profiles.map((profile) => ({ profile, lead, size: overhead + profile.part_bytes })),
      );
    return new Transcript(context, line, tokens, ways);
  }
}
