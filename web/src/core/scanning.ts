/** Finds every story in a paste, and puts their secrets together. */

import { equalBytes, hex, joined } from "./bytes";
import { unpack } from "./compression";
import { StegaError } from "./errors";
import { checkText } from "./limits";
import { passages, REACH, runOn } from "./mending/passages";
import type { Found } from "./mending/search";
import type { Model } from "./model";
import { type Cause, CAUSES, placesIn, Probe } from "./probing";
import { checkOf, type KeySource, type Part } from "./rowless";
import { at, range, sortedBy } from "./sequences";
import { clean } from "./story/paste";

export type { Cause };

/** The characters for which a reading may go on into the next message by chance. */
const OVERRUN = 60;

export interface Contents {
  secret: Uint8Array;
  /** Which of the source's keys opened it. */
  key: number;
  mended: boolean;
}

export interface Findings {
  /** In the text's order. */
  secrets: Contents[];
  /** The long secrets that lack parts. */
  incomplete: { missing: number[]; parts: number }[];
  /** The likeliest reason, if both are empty. */
  cause: Cause;
}

/** Every secret in the text that the keys open. */
export async function openAll(
  model: Model,
  source: KeySource,
  text: string,
  onProgress: (share: number) => void = () => undefined,
): Promise<Findings> {
  checkText(text);
  const { stories, cause } = await scan(model, source, clean(text), onProgress);
  const findings: Findings = { secrets: [], incomplete: [], cause };
  let unreadable = false;
  for (const copies of bySecret(stories)) {
    const { count, check, key } = at(copies, 0).value;
    const exactFirst = sortedBy(copies, (story) => +story.mended);
    const numbers = range(1, count + 1);
    const parts = numbers.map((n) => exactFirst.find((story) => story.value.number === n));
    const missing = numbers.filter((n) => !parts[n - 1]);
    const pieces = parts.flatMap((story) => (story ? [story.value.piece] : []));
    if (missing.length) {
      findings.incomplete.push({ missing, parts: count });
      continue;
    }
    const secret = equalBytes(checkOf(pieces), check) && (await unpacked(model, pieces));
    if (secret) findings.secrets.push({ secret, key, mended: parts.some((one) => one?.mended) });
    else unreadable = true;
  }
  if (unreadable && !findings.secrets.length) throw new StegaError("UnreadableSecret");
  return findings;
}

/** One story that holds nonsense must not cost the reader the others. */
async function unpacked(model: Model, pieces: Uint8Array[]): Promise<Uint8Array | undefined> {
  try {
    return await unpack(model, joined(...pieces));
  } catch (error) {
    if (error instanceof StegaError && error.name === "UnreadableSecret") return undefined;
    throw error;
  }
}

/** Copies of a story share its salt. A short secret that was sent again has another. */
function bySecret(stories: Found<Part>[]): Iterable<Found<Part>[]> {
  const secrets = new Map<string, Found<Part>[]>();
  for (const story of stories) {
    const { salt, check, count, key } = story.value;
    const name = count === 1 ? hex(salt) : [hex(check), count, key].join();
    secrets.set(name, [...(secrets.get(name) ?? []), story]);
  }
  return secrets.values();
}

async function scan(
  model: Model,
  source: KeySource,
  cleaned: string,
  onProgress: (share: number) => void,
): Promise<{ stories: Found<Part>[]; cause: Cause }> {
  let queue = passages(cleaned).reverse();
  const [stories, opened, refused] = [[] as Found<Part>[], [] as string[], [] as string[]];
  const causes = new Set<Cause>();
  // Up to these the text is in an opened story, and in a likely one.
  let [done, followed] = [0, 0];

  function moveOn(earliest: number, end: number): void {
    queue = sortedBy([...queue, ...runOn(cleaned, earliest, end)], ({ offset }) => -offset);
  }

  for (let passage; (passage = queue.pop());) {
    const { offset, preamble } = passage;
    const isHere = (text: string) => cleaned.startsWith(text, offset);
    done = Math.max(done, ...opened.filter(isHere).map((text) => offset + text.length));
    if (offset < done || refused.some(isHere)) continue;
    onProgress(offset / cleaned.length);
    const [places, probe] = [placesIn(cleaned, passage), new Probe(model, source, cleaned)];
    // It is a later paragraph, unless a reading ran on by chance.
    const inside = offset < followed;
    let story = await probe.read(
      inside ? places.filter((place) => place.assured && place.sentences[0] === 1) : places,
    );
    if (!story && !inside && !preamble) {
      story = await probe.mend();
      causes.add(probe.cause);
    }

    if (story) {
      stories.push(story);
      done = story.start + story.length;
      opened.push(cleaned.slice(offset, done));
      moveOn(done - 8, done);
      continue;
    }
    refused.push(cleaned.slice(offset, Math.max(offset, probe.end) + 2 * REACH));
    if (preamble) continue;
    if (probe.whole && !inside) moveOn(probe.end - OVERRUN, probe.end);
    followed = Math.max(followed, probe.end - OVERRUN);
  }
  return { stories, cause: CAUSES.find((cause) => causes.has(cause)) ?? "none" };
}
