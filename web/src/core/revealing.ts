/** The one way to read: `revealWith`. */

import { equalBytes, hex, joined } from "./bytes";
import type { Passage } from "./copies/passages";
import type { Cause } from "./copies/probing";
import { Scan } from "./copies/scanning";
import type { Found } from "./copies/search";
import { StegaError } from "./errors";
import type { KeyHolder } from "./keys";
import { checkText } from "./limits";
import type { Model } from "./model";
import { type Packing, unpack } from "./packing";
import { at, range, sortedBy } from "./sequences";
import { checkOf } from "./story/parts";

export interface Revealed<Label> {
  secret: Uint8Array;
  /** Whether the copy was damaged. The secret is exact all the same. */
  mended: boolean;
  /** The label that its holder gave the key that opened it. */
  key: Label;
  /** Where its first story is in the text, once that is cleaned. */
  start: number;
}

export interface Findings<Label> {
  /** In the text's order. */
  secrets: Revealed<Label>[];
  /** The long secrets that lack parts. */
  incomplete: { missing: number[]; parts: number }[];
  /** The likeliest reason, if both are empty. */
  cause: Cause;
  /** What another model may yet open. */
  unread: Passage[];
}

/**
 * Every secret in the text that the holders' keys open.
 *
 * A page has room for one model, so its caller gives the next one what this one left `unread`.
 */
export async function revealWith<Label>(
  model: Model,
  holders: readonly KeyHolder<Label>[],
  text: string,
  unread?: Passage[],
  progress: (share: number) => void = () => undefined,
): Promise<Findings<Label>> {
  checkText(text);
  const scan = new Scan(holders, text, unread);
  const stories = await scan.read(model, progress);
  const { cause } = scan;
  const findings: Findings<Label> = { secrets: [], incomplete: [], cause, unread: scan.unread };
  let unreadable = false;
  for (const copies of bySecret(stories)) {
    const { opened, start } = at(copies, 0);
    const { count, series } = opened.part;
    const exactFirst = sortedBy(copies, (story) => +story.mended);
    const numbers = range(1, count + 1);
    const parts = numbers.map((n) => exactFirst.find((story) => story.opened.part.number === n));
    const missing = numbers.filter((n) => !parts[n - 1]);
    const pieces = parts.flatMap((story) => (story ? [story.opened.part.piece] : []));
    if (missing.length) {
      findings.incomplete.push({ missing, parts: count });
      continue;
    }
    const secret =
      equalBytes(checkOf(pieces), series) && (await unpacked(model, pieces, opened.form.packing));
    const mended = parts.some((story) => story?.mended);
    if (secret) findings.secrets.push({ secret, mended, key: opened.key, start });
    else unreadable = true;
  }
  if (unreadable && !findings.secrets.length) throw new StegaError("UnreadableSecret");
  return findings;
}

/** One story that holds nonsense must not cost the reader the others. */
async function unpacked(model: Model, pieces: Uint8Array[], packing: Packing) {
  try {
    return await unpack(model, joined(...pieces), packing);
  } catch (error) {
    if (error instanceof StegaError && error.name === "UnreadableSecret") return undefined;
    throw error;
  }
}

/** Copies of a story share its id. A short secret that was sent again has another. */
function bySecret<Label>(stories: Found<Label>[]): Iterable<Found<Label>[]> {
  const secrets = new Map<string, Found<Label>[]>();
  for (const story of stories) {
    const { form, key, part, storyId } = story.opened;
    const id = hex(part.count > 1 ? part.series : storyId);
    const name = JSON.stringify([form.version, key, part.count, id]);
    secrets.set(name, [...(secrets.get(name) ?? []), story]);
  }
  return secrets.values();
}
