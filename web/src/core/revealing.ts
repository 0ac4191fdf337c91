/** The one way to read: `revealWith`. */

import { equalBytes, hex, joined } from "./bytes";
import type { Passage } from "./copies/passages";
import type { Cause } from "./copies/probing";
import { Scan } from "./copies/scanning";
import { StegaError } from "./errors";
import { formatOf } from "./formats";
import type { KeyHolder } from "./keys";
import { checkText, fileName } from "./limits";
import type { Model } from "./model";
import type { Contents } from "./packing";
import { at, range, sortedBy } from "./sequences";
import type { Format } from "./story/format";
import { checkOf, type Part } from "./story/parts";

export interface Revealed<Label> extends Contents {
  /** Whether the copy was damaged. The secret is exact all the same. */
  mended: boolean;
  /** The label that its holder gave the key that opened it. */
  key: Label;
  /** Only copies of its first story share it. */
  storyId: Uint8Array;
  /** Where its first story is in the text, once that is cleaned. */
  start: number;
}

/** One story that has opened. It is plain data, so a caller may keep it until the rest arrive. */
export interface OpenedPart<Label> extends Omit<Revealed<Label>, keyof Contents> {
  version: number;
  part: Part;
}

export interface Findings<Label> {
  /** In the text's order. */
  secrets: Revealed<Label>[];
  /** The long secrets that lack parts. */
  incomplete: { missing: number[]; parts: number }[];
  /** The parts that those have. Given back as `earlier`, to the same model, they need no reading. */
  waiting: OpenedPart<Label>[];
  /** The likeliest reason, if all are empty. */
  cause: Cause;
  /** What another model may yet open. */
  unread: Passage[];
  /** Whether the text was too long to try to its end with so many keys. */
  unfinished: boolean;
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
  earlier: readonly OpenedPart<Label>[] = [],
): Promise<Findings<Label>> {
  checkText(text);
  const scan = new Scan(holders, text, unread);
  const stories = (await scan.read(model, progress)).map(({ opened, mended, start }) => {
    const { form, key, part, storyId } = opened;
    return { version: form.version, key, part, storyId, mended, start };
  });
  const { cause, unfinished } = scan;
  const findings: Findings<Label> = {
    secrets: [],
    incomplete: [],
    waiting: [],
    cause,
    unfinished,
    unread: scan.unread,
  };
  let unreadable = false;
  for (const copies of bySecret([...stories, ...earlier])) {
    const { version, key, part: first, start } = at(copies, 0);
    const { count, series } = first;
    const exactFirst = sortedBy(copies, (story) => +story.mended);
    const numbers = range(1, count + 1);
    const parts = numbers.map((n) => exactFirst.find((story) => story.part.number === n));
    const missing = numbers.filter((n) => !parts[n - 1]);
    const present = parts.flatMap((story) => story ?? []);
    const pieces = present.map(({ part }) => part.piece);
    if (missing.length) {
      findings.incomplete.push({ missing, parts: count });
      findings.waiting.push(...present);
      continue;
    }
    const contents =
      equalBytes(checkOf(pieces), series) && (await unpacked(model, pieces, formatOf(version)));
    const mended = parts.some((story) => story?.mended);
    const { storyId } = at(present, 0);
    if (contents) findings.secrets.push({ ...contents, mended, key, storyId, start });
    else unreadable = true;
  }
  if (unreadable && !findings.secrets.length) throw new StegaError("UnreadableSecret");
  return findings;
}

/** One story that holds nonsense must not cost the reader the others. */
async function unpacked(model: Model, pieces: Uint8Array[], form: Format) {
  try {
    const contents = await form.unpack(model, joined(...pieces));
    return { ...contents, name: contents.name && fileName(contents.name) };
  } catch (error) {
    if (error instanceof StegaError && error.name === "UnreadableSecret") return undefined;
    throw error;
  }
}

/** Copies of a story share its id. A short secret that was sent again has another. */
function bySecret<Label>(stories: OpenedPart<Label>[]): Iterable<OpenedPart<Label>[]> {
  const secrets = new Map<string, OpenedPart<Label>[]>();
  for (const story of stories) {
    const { version, key, part, storyId } = story;
    const id = hex(part.count > 1 ? part.series : storyId);
    const name = JSON.stringify([version, key, part.count, id]);
    secrets.set(name, [...(secrets.get(name) ?? []), story]);
  }
  return secrets.values();
}
