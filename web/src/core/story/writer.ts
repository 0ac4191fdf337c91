/** Writes a story whose words an embedder picks, and brings it to an end. */

import type { Language, Style } from "built/data.json";
import type { Embedder } from "../coders/embedding";
import { at, distinct } from "../sequences";
import type { Draft, Table } from "./candidates";
import type { Context } from "./context";
import { ending } from "./endings";
import { sentences } from "./layout";
import { favouring, Pen, Stuck } from "./pen";
import { CALM, type Profile } from "./profiles";
import { hasRemark } from "./remarks";

/** A story of this many chosen tokens can afford a last sentence that carries nothing. */
const SPARE_FROM = 150;
/** The tokens of a free first sentence before its end is hastened. */
const PATIENCE = 4;

export interface Manner {
  profile: Profile;
  style: Style;
  language: Language;
}

/** One attempt at one story. */
export class Writer {
  /** Those that the payload was chosen from. */
  readonly tables: Table[] = [];
  private readonly pen: Pen;
  private readonly given: number;

  constructor(
    private readonly context: Context,
    private readonly manner: Manner,
    opening: readonly number[],
    onToken: (line: string) => void,
  ) {
    this.pen = new Pen(context, this.opened(opening), onToken);
    this.given = this.line.length;
  }

  get tokens(): number[] {
    return this.pen.draft.tokens;
  }

  get line(): string {
    return this.pen.draft.text;
  }

  /** One token that carries nothing, so that the user's last word isn't made longer. */
  async leaveWord(): Promise<void> {
    if (!["word", "number", "apostrophe"].includes(this.pen.draft.place)) return;
    const leaves = (token: number) => !/^[\p{L}\p{N}]/u.test(this.context.vocabulary.piece(token));
    await this.pen.token(favouring(leaves, 2 ** 60));
    if (!leaves(at(this.tokens, -1))) throw new Stuck();
    this.pen.draft = this.opened(this.tokens); // As it is read.
  }

  /** Completes the opening with words that carry nothing. */
  async firstSentence(): Promise<void> {
    this.pen.draft.profile = CALM;
    await this.pen.endSentence(PATIENCE);
    this.refuseRemarks();
  }

  async story(embedder: Embedder, spare: boolean): Promise<void> {
    while (!embedder.done) {
      await this.pen.token((table) => {
        this.tables.push(table);
        return embedder.choose(table.weights);
      });
      if (this.tokens.length % 4 === 0) this.refuseRemarks();
    }
    const { style, language } = this.manner;
    await ending(this.pen, style, language, spare || this.tables.length >= SPARE_FROM);
    this.refuseRemarks();
    const said = sentences(this.line);
    if (distinct(said).length < said.length) throw new Stuck();
  }

  private opened(opening: readonly number[]): Draft {
    const draft = this.context.draft(this.manner.profile, opening);
    if (!draft) throw new Stuck();
    return draft;
  }

  private refuseRemarks(): void {
    if (hasRemark(this.context.prompt, this.line, this.given, this.manner.language))
      throw new Stuck();
  }
}
