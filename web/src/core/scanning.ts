/** Finds stories in a paste. Nothing marks them, so each likely start is read. */

import { equalBytes, hex, joined, textOf, utf8 } from "./bytes";
import { unpack } from "./compression";
import { StegaError } from "./errors";
import { checkText, MAX_BEGIN_CHARS, MAX_STORY_CHARS, OPENING_SENTENCES } from "./limits";
import { type Found, Search } from "./mending/search";
import { isSmall, starts, withItsMark } from "./mending/starts";
import type { Model } from "./model";
import { checkOf, type KeySource, type Part, transcribe, unseal } from "./rowless";
import { at, range, sortedBy } from "./sequences";
import { clean } from "./story/paste";
import { type Profile, TRIED } from "./story/profiles";
import type { Reading } from "./story/reader";
import { isListed } from "./story/scripts";

/** How far into a text, or past the last story, the next may start. */
const REACH = 2 * MAX_STORY_CHARS;
/** These three are for each story that is sought. A salt may cost an Argon2id. */
const [MAX_STARTS, MAX_SALTS, SALTS_FOR_MENDING] = [16, 7, 2];
/** The work, in tokens, that looking for one story may take, and more as a text makes sense. */
const [ALLOWANCE, ALLOWANCE_PER_TOKEN] = [300, 3];
/** In the place of the first, once an opened part has shown that there is another. */
const ALLOWANCE_FOR_A_PART = 900;
/** Ordinary text seldom stays in the tables for this many tokens. Only one that does is mended. */
const STORY_LIKE = 12;
/** Not counting spaces. No profile fits the smallest message into fewer than the first. */
const [SHORTEST_BYTES, SAMPLED_BYTES] = [100, 160];
const FIRST_CHUNK = 12;
/** A start is tried as if it were this much further on for each degree of doubt. */
const DOUBT_CHARS = 300;
const MOST_REPEATS = 2;
const STOP = /\.(?![0-9])|[!?。！？\u0589\u061f\u06d4\u0964\u1362]/g;

export interface Contents {
  secret: Uint8Array;
  /** Which of the source's keys opened it. */
  key: number;
  mended: boolean;
}

interface Place {
  offset: number;
  sentences: [fewest: number, most: number];
  doubt: number;
  /** At the text's first word. It is read whatever it costs, so an exact copy always opens. */
  assured: boolean;
}

interface Opened {
  part: Part;
  profile: Profile;
}

/** The exact secret in a text that has all its stories, or nothing if none opens. */
export async function openText(
  model: Model,
  source: KeySource,
  text: string,
  onPart: (share: number) => void = () => undefined,
): Promise<Contents | undefined> {
  checkText(text);
  const scan = new Scan(model, source, clean(text));
  const parts = await scan.parts(onPart);
  if (!parts.length) return undefined;
  const secret = await unpack(model, joined(...parts.map((part) => part.piece)));
  return { secret, key: at(parts, 0).key, mended: scan.mended };
}

const secretOf = (part: Part): string => [hex(part.check), part.count, part.key].join();

class Scan {
  mended = false;
  private profiles = TRIED;
  private readonly found: Part[] = [];
  private readonly salts = new Set<string>();
  private mostSalts = MAX_SALTS;

  constructor(
    private readonly model: Model,
    private readonly source: KeySource,
    private cleaned: string,
  ) {}

  /** One secret's parts in order, or none if no story opens. */
  async parts(onPart: (share: number) => void): Promise<Part[]> {
    const stretches: [number, number][] = [[0, this.cleaned.length]];
    for (let repeats = 0, next; repeats <= MOST_REPEATS && (next = stretches.pop());) {
      const [begin, end] = next;
      const found = await this.find(begin, end);
      if (!found) continue;
      const { part, profile } = found.value;
      if (this.keep(part)) this.mended ||= found.mended;
      else repeats++;
      onPart(this.found.length / part.count);
      this.profiles = [profile]; // One secret has one profile.
      const after = found.start + found.length - 8;
      this.cleaned = withoutCopies(this.cleaned, found.start, after);
      stretches.push([begin, found.start], [after, end]);
    }
    return this.ordered();
  }

  /** Whether the part is new. */
  private keep(part: Part): boolean {
    const twin = this.found.find((other) => other.number === part.number);
    const foreign = this.found.some((other) => secretOf(other) !== secretOf(part));
    if (foreign || (twin && !equalBytes(twin.piece, part.piece))) {
      throw new StegaError("SeveralSecrets");
    }
    if (!twin) this.found.push(part);
    return !twin;
  }

  private missing(): number[] {
    const numbers = range(1, (this.found[0]?.count ?? 1) + 1);
    return numbers.filter((number) => !this.found.some((part) => part.number === number));
  }

  private ordered(): Part[] {
    const parts = sortedBy(this.found, (part) => part.number);
    const [[first], missing] = [parts, this.missing()];
    if (first && missing.length)
      throw new StegaError("MissingParts", { missing, parts: first.count });
    if (first && !equalBytes(checkOf(parts.map((part) => part.piece)), first.check)) {
      throw new StegaError("SeveralSecrets");
    }
    return parts;
  }

  /** One story that starts in a stretch of the text. */
  private async find(begin: number, end: number): Promise<Found<Opened> | undefined> {
    const { model, cleaned, profiles } = this;
    const search = new Search(model, (reading) => this.judge(reading));
    const began = model.engine.spent;
    const followed: [number, number][] = [];
    this.salts.clear();
    const places = this.places(begin, end);
    const least = this.found.length && this.missing().length ? ALLOWANCE_FOR_A_PART : ALLOWANCE;
    let reserved = places.filter((place) => place.assured).length;
    for (const { offset, sentences, doubt, assured } of places) {
      reserved -= +assured;
      this.mostSalts = assured ? Infinity : MAX_SALTS - SALTS_FOR_MENDING;
      const exhausted =
        model.engine.spent - began >= least + ALLOWANCE_PER_TOKEN * search.furthest ||
        search.transcripts.length + reserved >= MAX_STARTS ||
        this.salts.size >= this.mostSalts;
      if (exhausted && !assured) continue;
      const inside = followed.some(([a, b]) => a < offset && offset < b);
      if (inside && doubt >= 1 && !this.found.length) continue;
      const read = (line: string) => transcribe(model, profiles, sentences, line);
      const found = await search.read(cleaned, offset, read, 3 * doubt, FIRST_CHUNK);
      if (found) return found;
      for (const { choices, draft, lead } of at(search.transcripts, -1).readings) {
        if (choices < 2 * STORY_LIKE) continue;
        const opening = draft.vocabulary.text(draft.tokens.slice(0, lead));
        // No story starts inside another.
        followed.push([offset + opening.length + 4, offset + draft.text.length]);
      }
    }
    this.mostSalts = MAX_SALTS - SALTS_FOR_MENDING;
    const found = await search.reconsider();
    if (found || search.furthest < STORY_LIKE || !this.missing().length) return found;
    this.mostSalts = MAX_SALTS;
    return search.mend();
  }

  private places(begin: number, end: number): Place[] {
    const { cleaned } = this;
    const found = [...starts(cleaned, begin, Math.min(end, begin + REACH))];
    const clear = found.filter(({ doubt, offset }) => !doubt && !isSmall(cleaned.charAt(offset)));
    const wanting = this.missing().length > 0;
    const places = found.flatMap((start): Place[] => {
      const ahead = cleaned.slice(start.offset, start.offset + 300);
      if ((start.doubt && !wanting) || !mayBeStory(ahead.slice(0, end - start.offset))) return [];
      const stop = start.offset + ahead.search(STOP);
      // A header reads as the start of the story's first sentence.
      const header = clear.some(({ offset }) => start.offset < offset && offset < stop);
      const assured = !begin && start === found[0];
      return withItsMark(cleaned, start.offset).flatMap((offset, rank): Place[] => {
        const doubt = start.doubt + 0.6 * +header + 0.3 * rank;
        const first: Place = { offset, sentences: [1, 1], doubt, assured };
        if (stop < start.offset || stop + 1 - offset >= MAX_BEGIN_CHARS) return [first];
        return [first, { offset, sentences: [2, OPENING_SENTENCES], doubt: doubt + 0.7, assured }];
      });
    });
    return sortedBy(places, (place) =>
      !place.offset && place.sentences[0] === 1 ? -1 : place.offset + DOUBT_CHARS * place.doubt,
    );
  }

  private async judge(reading: Reading) {
    const opened = await unseal({ keys: (...given) => this.rationed(...given) }, reading);
    return (
      opened && { value: { part: opened.part, profile: reading.draft.profile }, size: opened.size }
    );
  }

  private async rationed(salt: Uint8Array, opening: Uint8Array): ReturnType<KeySource["keys"]> {
    const name = hex(joined(salt, opening));
    if (!this.salts.has(name) && this.salts.size >= this.mostSalts) return [];
    this.salts.add(name);
    return this.source.keys(salt, opening);
  }
}

/** With no model: whether there is enough of it, with at most a typo outside the alphabet. */
function mayBeStory(cleaned: string): boolean {
  const data = utf8(cleaned.replace(/[ \n\r]/g, "")).subarray(0, SAMPLED_BYTES);
  const chars = Array.from(textOf(data).replace(/\ufffd$/, ""));
  return data.length >= SHORTEST_BYTES && chars.filter((char) => !isListed(char)).length <= 1;
}

/** Blanks the later copies of an opened story, as far as their last whole sentence. */
function withoutCopies(cleaned: string, start: number, end: number): string {
  const copy = cleaned.indexOf(cleaned.slice(start, end), end);
  if (copy < 0) return cleaned;
  let alike = end;
  while (alike < Math.min(copy, end + 400) && cleaned[alike] === cleaned[copy + alike - start])
    alike++;
  const stops = [...cleaned.slice(end, alike).matchAll(STOP)].slice(0, 2);
  const story = cleaned.slice(start, end + (stops.at(-1)?.index ?? -1) + 1);
  return cleaned.slice(0, end) + cleaned.slice(end).replaceAll(story, "\0".repeat(story.length));
}
