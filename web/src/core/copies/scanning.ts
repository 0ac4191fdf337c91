/** Finds every story in a paste. */

import { utf8 } from "../bytes";
import { CURRENT } from "../formats";
import type { KeyHolder } from "../keys";
import type { Model } from "../model";
import { sortedBy } from "../sequences";
import { OlderProbe } from "./older";
import { type Passage, passages, REACH, runOn, SHORTEST_BYTES } from "./passages";
import { type Cause, CAUSES, Probe } from "./probing";
import type { Found } from "./search";
import { KeyCache } from "./unsealing";

/** The characters for which a reading may go on into the next message by chance. */
const OVERRUN = 60;
/** Format 2's smallest message and its opening seldom take fewer. */
const OLDER_WORDS = 56;

export class Scan<Label> {
  /** What has not opened. Models are too alike for one to rule out the others. */
  unread: Passage[];
  private readonly cleaned: string;
  private readonly keys: KeyCache<Label>;
  private readonly causes = new Set<Cause>();

  constructor(holders: readonly KeyHolder<Label>[], text: string, unread?: Passage[]) {
    this.keys = new KeyCache(holders);
    this.cleaned = CURRENT.clean(text);
    this.unread = unread ?? passages(this.cleaned);
  }

  /** The likeliest reason why a story didn't open. */
  get cause(): Cause {
    return CAUSES.find((cause) => this.causes.has(cause)) ?? "none";
  }

  /** Whether it has tried all the tags that one paste may, and left the rest. */
  get unfinished(): boolean {
    return this.keys.isSpent;
  }

  /** The stories that open with this model. */
  async read(model: Model, progress: (share: number) => void): Promise<Found<Label>[]> {
    const { cleaned, keys } = this;
    let queue = [...this.unread].reverse();
    this.unread = [];
    const [stories, opened, refused] = [[] as Found<Label>[], [] as string[], [] as string[]];
    // Up to these the text is in an opened story, and in a likely one.
    let [done, followed] = [0, 0];

    function moveOn(earliest: number, end: number): void {
      queue = sortedBy([...queue, ...runOn(cleaned, earliest, end)], ({ offset }) => -offset);
    }

    for (let passage; !keys.isSpent && (passage = queue.pop());) {
      const { offset, preamble } = passage;
      const isHere = (text: string) => cleaned.startsWith(text, offset);
      done = Math.max(done, ...opened.filter(isHere).map((text) => offset + text.length));
      if (offset < done || refused.some(isHere)) continue;
      progress(offset / cleaned.length);
      const probe = new Probe(model, keys, cleaned, passage);
      const older = new OlderProbe(model, keys, cleaned, passage);
      // It is a later paragraph, unless a reading ran on by chance.
      const inside = offset < followed;
      // A look for an older story costs no Argon2id unless there is one.
      const isLong = cleaned.slice(offset, offset + 2 * REACH).split(/\s+/).length >= OLDER_WORDS;
      let story = isLong ? await older.read(true) : undefined;
      story ??= (await probe.read()) ?? (await older.read(inside));
      if (!story && !inside && !preamble) {
        story = (await probe.mend()) ?? (await older.mend());
        this.causes.add(probe.cause);
        // Another model's story, or one of format 3, seems a changed one of format 2.
        if (older.cause !== "changed" || probe.cause !== "key") this.causes.add(older.cause);
      }

      if (story) {
        stories.push(story);
        done = story.start + story.length;
        opened.push(cleaned.slice(offset, done));
        this.dropBefore(offset);
        moveOn(done - 8, done);
        continue;
      }
      refused.push(cleaned.slice(offset, Math.max(offset, older.end) + 2 * REACH));
      this.unread.push(passage);
      if (preamble) continue;
      if (older.whole && !inside) moveOn(older.end - OVERRUN, older.end);
      followed = Math.max(followed, older.end - OVERRUN);
    }
    return stories;
  }

  /** No other model need read what is too short for a story, before one of this model's. */
  private dropBefore(start: number): void {
    for (let last; (last = this.unread.at(-1)); this.unread.pop()) {
      const before = this.cleaned.slice(last.offset, Math.min(start, last.offset + SHORTEST_BYTES));
      if (utf8(before).length >= SHORTEST_BYTES) return;
    }
  }
}
