/**
 * Looks for a story of format 1 or 2 in one passage, at a bounded cost.
 *
 * Ordinary text soon leaves their short tables, so only a text that stays in them is given much time.
 */

import { formatOf } from "../formats";
import { PremiseContext } from "../formats/v1";
import { ENGLISH } from "../formats/v1/alphabet";
import { AnswerContext, continuation } from "../formats/v2/context";
import { MAX_BEGIN_CHARS } from "../limits";
import type { Model } from "../model";
import { at, sortedBy } from "../sequences";
import { SCRIPTS } from "../story/alphabet";
import type { Format } from "../story/format";
import { MAX_BEGIN_SENTENCES } from "../story/options";
import { NAMED } from "../story/profiles";
import { type Reading, tokensOf, Transcript } from "../story/reader";
import { vocabularyOf } from "../story/vocabulary";
import {
  endsSoon,
  mayBeStory,
  type Passage,
  rankOf,
  REACH,
  STOP,
  type WeighedStart,
  weighStarts,
} from "./passages";
import type { Cause } from "./probing";
import { type Found, Search } from "./search";
import { isSmall, withItsMark } from "./starts";
import { type KeyCache, KeyTrials, LARGEST_MESSAGE } from "./unsealing";

/** A salt may cost an Argon2id. */
const [MAX_STARTS, MAX_SALTS, SALTS_FOR_MENDING] = [16, 7, 2];
/** The work, in tokens, that a passage's starts may take, and more as a text makes sense. */
const [ALLOWANCE, ALLOWANCE_PER_TOKEN] = [220, 2];
/** Ordinary text seldom stays in the tables for this many tokens. Only one that does is mended. */
const STORY_LIKE = 12;
/** In bytes: a salt, a tag and the shortest packed secret. */
const SMALLEST_MESSAGE = 20;
const FIRST_CHUNK = 12;

/** One way to read a passage. */
interface Lookup extends WeighedStart {
  form: Format;
  /** Of the opening. */
  sentences: [fewest: number, most: number];
}

const alphabetOf = (form: Format) => (form.version === 1 ? ENGLISH : SCRIPTS);

/** The likeliest first, as is the likeliest of `forms`. It needs no model. */
function lookupsIn(cleaned: string, passage: Passage, forms: readonly Format[]): Lookup[] {
  const starts = weighStarts(cleaned, passage);
  const lookups = forms.flatMap((form, age) =>
    starts.flatMap((start) => lookupsAt(cleaned, form, { ...start, doubt: start.doubt + age / 2 })),
  );
  return sortedBy(lookups, rankOf);
}

function lookupsAt(cleaned: string, form: Format, start: WeighedStart): Lookup[] {
  const ahead = cleaned.slice(start.offset, start.offset + 2 * REACH);
  if (!mayBeStory(alphabetOf(form), form.clean(ahead))) return [];
  const offsets = form.version === 1 ? [start.offset] : withItsMark(cleaned, start.offset);
  return offsets.flatMap((offset, rank): Lookup[] => {
    const doubt = start.doubt + 0.3 * rank;
    const first: Lookup = { ...start, form, offset, sentences: [1, 1], doubt };
    if (form.version === 1 || !STOP.test(ahead.slice(0, MAX_BEGIN_CHARS))) return [first];
    return [first, { ...first, sentences: [2, MAX_BEGIN_SENTENCES], doubt: doubt + 0.7 }];
  });
}

/** Wider tables than the default's let in much that is damaged, or another model's. */
const isWhole = ({ draft, extractor }: Reading): boolean =>
  draft.profile.name !== "compact" && extractor.holds(SMALLEST_MESSAGE);

export class OlderProbe<Label> {
  /** Whether the text stayed in the model's tables for as long as a message is. */
  whole = false;
  /** Whether it is whole after its first sentence, as nearly every undamaged story is. */
  private plain = false;
  private readonly beheaded: boolean;
  private readonly bodies: { form: Format; begin: number; end: number }[] = [];
  private readonly promising = new Map<number, Format>();
  /** Those that are yet to be read. */
  private lookups: Lookup[];
  private readonly keys: KeyTrials<Label>;
  private readonly search: Search<Label>;

  constructor(
    private readonly model: Model,
    cache: KeyCache<Label>,
    private readonly cleaned: string,
    passage: Passage,
  ) {
    const versions = [2, 1].filter((n) => cache.holders.some(({ saltSizes }) => n in saltSizes));
    // Only chat models wrote these formats.
    this.lookups = lookupsIn(
      cleaned,
      passage,
      model.template.after.length ? versions.map(formatOf) : [],
    );
    this.beheaded = this.lookups.slice(0, 1).some(({ offset }) => isSmall(cleaned.charAt(offset)));
    this.keys = new KeyTrials(cache, MAX_SALTS);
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
  async read(briefly: boolean): Promise<Found<Label> | undefined> {
    const lookups = this.lookups.filter(
      (one) => !briefly || (one.assured && one.sentences[0] === 1),
    );
    const { model, cleaned, search, keys } = this;
    const began = model.engine.spent;
    let reserved = lookups.filter((lookup) => lookup.assured).length;
    this.lookups = this.lookups.filter((lookup) => !lookups.includes(lookup));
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
      this.plain ||= assured && sentences[0] === 1;
    }
  }

  /** Readings under each profile, after each number of opening sentences. */
  private transcribe({ form, sentences: [fewest, most] }: Lookup, given: string): Transcript {
    const line = form.clean(given); // The paste was cleaned by the newest format's rules.
    const tokens = tokensOf(this.model, line);
    const vocabulary = vocabularyOf(this.model, alphabetOf(form));
    const ends = vocabulary.sentenceEnds(tokens, most, "space");
    const context =
      form.version === 1
        ? new PremiseContext(this.model)
        : new AnswerContext(
            this.model,
            continuation(vocabulary.text(tokens.slice(0, ends[0] ?? 0))),
          );
    const profiles = NAMED.filter(({ name }) => form.version === 2 || name !== "calm");
    const ways = ends
      .slice(fewest - 1)
      .flatMap((lead) => profiles.map((profile) => ({ profile, lead, size: LARGEST_MESSAGE })));
    return new Transcript(context, line, tokens, ways);
  }
}
