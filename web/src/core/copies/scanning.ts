/** Finds every story in a paste. */

import { utf8 } from "../bytes";
import { CURRENT, FORMATS } from "../formats";
import type { KeyHolder } from "../keys";
import type { Model } from "../model";
import { sortedBy } from "../sequences";
import { type Passage, passages, REACH, runOn, SHORTEST_BYTES } from "./passages";
import { type Cause, CAUSES, lookupsIn, Probe } from "./probing";
import type { Found } from "./search";
import { cached } from "./unsealing";

/** The characters for which a reading may go on into the next message by chance. */
const OVERRUN = 60;

export class Scan<Label> {
  /** What no model has yet shown to be its own. */
  unread: Passage[];
  private readonly cleaned: string;
  private readonly holders: KeyHolder<Label>[];
  private readonly causes = new Set<Cause>();

  constructor(holders: readonly KeyHolder<Label>[], text: string, unread?: Passage[]) {
    this.holders = holders.map(cached);
    this.cleaned = CURRENT.clean(text);
    this.unread = unread ?? passages(this.cleaned);
  }

  /** The likeliest reason why a story didn't open. */
  get cause(): Cause {
    return CAUSES.find((cause) => this.causes.has(cause)) ?? "none";
  }

  /** The stories that open with this model. */
  async read(model: Model, progress: (share: number) => void): Promise<Found<Label>[]> {
    const { cleaned, holders } = this;
    const forms = FORMATS.filter(({ version }) => holders.some((one) => version in one.saltSizes));
    let queue = [...this.unread].reverse();
    this.unread = [];
    const [stories, opened, refused] = [[] as Found<Label>[], [] as string[], [] as string[]];
    // Up to these the text is in an opened story, in one of this model's, and in a likely one.
    let [done, settled, followed] = [0, 0, 0];

    function moveOn(earliest: number, end: number): void {
      queue = sortedBy([...queue, ...runOn(cleaned, earliest, end)], ({ offset }) => -offset);
    }

    for (let passage; (passage = queue.pop());) {
      const { offset, preamble } = passage;
      const isHere = (text: string) => cleaned.startsWith(text, offset);
      done = Math.max(done, ...opened.filter(isHere).map((text) => offset + text.length));
      if (offset < done || refused.some(isHere)) continue;
      const lookups = lookupsIn(cleaned, passage, forms);
      if (!lookups.length) continue;
      progress(offset / cleaned.length);
      const probe = new Probe(model, holders, cleaned);
      // It is a later paragraph, unless a reading ran on by chance.
      const inside = offset < followed;
      let story = await probe.read(
        inside
          ? lookups.filter(({ assured, sentences }) => assured && sentences[0] === 1)
          : lookups,
      );
      if (!story && !inside && !preamble) {
        story = await probe.mend();
        this.causes.add(probe.cause);
      }

      if (story) {
        stories.push(story);
        done = story.start + story.length;
        opened.push(cleaned.slice(offset, done));
        this.dropBefore(offset);
        moveOn(done - 8, done);
        continue;
      }
      refused.push(cleaned.slice(offset, Math.max(offset, probe.end) + 2 * REACH));
      if (offset < settled) continue;
      if (!preamble) {
        if (probe.whole && !inside) moveOn(probe.end - OVERRUN, probe.end);
        followed = Math.max(followed, probe.end - OVERRUN);
      }
      if (probe.certain && !preamble) {
        settled = probe.end - OVERRUN;
        this.dropBefore(offset);
      } else {
        this.unread.push(passage);
      }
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
