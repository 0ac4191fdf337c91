/**
 * Looks for a story of format 3 in one passage, at a bounded cost.
 *
 * Most stories are someone else's, so refusing one must be cheap. Each voice is read only as far as
 * the check byte, unless that fits a key.
 */

import { CURRENT } from "../formats";
import { SHORTEST_BYTES, sizeOf, VoiceContext, voicesFor } from "../formats/v3/context";
import type { Model } from "../model";
import { distinct, highest, sortedBy, sum } from "../sequences";
import { SCRIPTS } from "../story/alphabet";
import { DEFAULT, NAMED, type Profile } from "../story/profiles";
import { type Reading, tokensOf, Transcript } from "../story/reader";
import type { Voice } from "../story/voices";
import {
  mayBeStory,
  type Passage,
  rankOf,
  REACH,
  type WeighedStart,
  weighStarts,
} from "./passages";
import { type Found, type Opened, Search } from "./search";
import { withItsMark } from "./starts";
import { type KeyCache, KeyTrials, LARGEST_MESSAGE } from "./unsealing";

/** The tokens and the salts that doubtful starts may take. Mending may take as many salts again. */
const [ALLOWANCE, SPARE_SALTS] = [160, 6];
const OTHER_VOICE = 0.5;
/** A writer hardly ever picks so surprising a token. */
const SLIP_BITS = 22;
const SMALLEST_MESSAGE = 15;
/** Draws from one voice are so much likelier in another at most once in 2^24 (Ville, 1939). */
const OUTDONE_BITS = 24;
const DOUBTFUL_STARTS = 2;
/** No whole message has fewer, since four in a row hold under 64 bits. */
const FEWEST_TOKENS = 8;

/** Why nothing opened, as far as that shows. The most telling comes first. */
export const CAUSES = ["beginning", "changed", "key", "none"] as const;
export type Cause = (typeof CAUSES)[number];

interface Way extends WeighedStart {
  voice: Voice;
  /** Whether its story may have one. */
  hasOpening: boolean;
}

const isClear = ({ assured, doubt }: WeighedStart): boolean => assured || doubt < 1;

function waysIn(model: Model, own: Voice[], cleaned: string, passage: Passage): Way[] {
  const textAt = ({ offset }: WeighedStart) => cleaned.slice(offset, offset + 2 * REACH);
  const starts = weighStarts(cleaned, passage).filter(
    (start) => (start.assured || start.doubt < 2) && mayBeStory(SCRIPTS, textAt(start)),
  );
  const doubtful = starts.filter((start) => !isClear(start)).slice(0, DOUBTFUL_STARTS);
  const chosen = starts.filter((start) => isClear(start) || doubtful.includes(start));
  return sortedBy(
    chosen.flatMap((start) => waysAt(model, own, cleaned, start)),
    rankOf,
  );
}

/** The holders' `own` voices come first. */
function waysAt(model: Model, own: Voice[], cleaned: string, start: WeighedStart): Way[] {
  const text = cleaned.slice(start.offset, start.offset + 2 * REACH);
  const voices = [...own, ...voicesFor(model, CURRENT.straighten(text))];
  return (isClear(start) ? voices : voices.slice(0, own.length + 1)).flatMap((voice, rank) =>
    withItsMark(cleaned, start.offset).map((offset) => {
      const other = rank > own.length ? OTHER_VOICE : 0;
      const doubt = start.doubt + other + 0.3 * (start.offset - offset);
      return { ...start, offset, voice, doubt, hasOpening: isClear(start) };
    }),
  );
}

export class Probe<Label> {
  private readonly ways: Way[];
  private readonly keys: KeyTrials<Label>;
  private readonly search: Search<Label>;

  constructor(
    private readonly model: Model,
    cache: KeyCache<Label>,
    private readonly cleaned: string,
    passage: Passage,
  ) {
    const own = distinct(cache.holders.flatMap(({ voices = [] }) => voices));
    this.ways = waysIn(model, own, cleaned, passage);
    this.keys = new KeyTrials(cache, Infinity);
    this.search = new Search(model, (...given) => this.judge(...given));
  }

  private get readings(): Reading[] {
    return this.search.transcripts.flatMap((transcript) => transcript.readings);
  }

  get cause(): Cause {
    const isChanged = ({ fits, draft, extractor }: Reading) =>
      fits &&
      draft.profile === DEFAULT &&
      (!extractor.holds(SMALLEST_MESSAGE) || highest(draft.surprisals) > SLIP_BITS);
    if (this.readings.some(isChanged)) return "changed";
    return this.readings.some(({ fits }) => fits !== undefined) ? "key" : "none";
  }

  /** The story as it stands. */
  async read(): Promise<Found<Label> | undefined> {
    const { model, keys, search, cleaned } = this;
    const usual = await this.readAsUsual();
    if (usual) return usual;
    let [spent, salts] = [0, 0];
    for (const way of this.ways) {
      if (!way.assured && (spent >= ALLOWANCE || salts >= SPARE_SALTS)) continue;
      const [spentBefore, saltsBefore] = [model.engine.spent, keys.salts.size];
      const context = new VoiceContext(model, way.voice);
      const transcribe = (line: string) => this.transcribe(context, NAMED, way.hasOpening, line);
      const found = await search.read(CURRENT, cleaned, way.offset, transcribe, 4 * way.doubt);
      if (found) return found;
      if (!way.assured) {
        spent += model.engine.spent - spentBefore;
        salts += keys.salts.size - saltsBefore;
      }
    }
    return undefined;
  }

  /** Most texts have the default profile and no opening, which takes one table a token. */
  private async readAsUsual(): Promise<Found<Label> | undefined> {
    const { model, keys, ways, cleaned } = this;
    const search = new Search<Label>(model, (...given) => keys.judge(...given));
    for (const way of ways) {
      if (way.offset !== ways[0]?.offset || way.doubt !== ways[0].doubt) break;
      const context = new VoiceContext(model, way.voice);
      const transcribe = (line: string) => this.transcribe(context, [DEFAULT], false, line);
      const found = await search.read(CURRENT, cleaned, way.offset, transcribe, 0);
      if (found) return found;
    }
    return undefined;
  }

  mend(): Promise<Found<Label> | undefined> {
    this.keys.most = this.keys.salts.size + SPARE_SALTS;
    return this.search.mend(!this.readings.some(({ fits }) => fits));
  }

  /** A voice that the first one outdoes is not worth an Argon2id, or more tokens. */
  private async judge(
    transcript: Transcript,
    reading: Reading,
  ): Promise<Opened<Label> | undefined> {
    if (reading.choices < FEWEST_TOKENS) return undefined;
    const first = this.search.transcripts.find(({ line }) => line === transcript.line);
    if (first?.readings[0] && first !== transcript && !reading.fits) {
      const own = reading.draft.surprisals;
      const rival = first.readings[0].draft.surprisals.slice(
        reading.lead,
        reading.lead + own.length,
      );
      if (sum(own.slice(0, rival.length)) - sum(rival) >= OUTDONE_BITS) {
        reading.fits = false;
        return undefined;
      }
    }
    return this.keys.judge(transcript, reading);
  }

  private transcribe(
    context: VoiceContext,
    profiles: readonly Profile[],
    hasOpening: boolean,
    given: string,
  ): Transcript {
    const line = context.space + given.replace(/^ +/, "");
    const tokens = tokensOf(this.model, line);
    const sizeAfter = (lead: number) =>
      sizeOf(context.vocabulary.text(tokens.slice(lead, lead + SHORTEST_BYTES)));
    const ways = (hasOpening ? context.leads(tokens) : [0])
      .filter((lead) => sizeAfter(lead) >= SHORTEST_BYTES - 1) // A typo may have taken a letter.
      .flatMap((lead) => profiles.map((profile) => ({ profile, lead, size: LARGEST_MESSAGE })));
    return new Transcript(context, line, tokens, ways);
  }
}
