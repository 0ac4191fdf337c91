/** Writes a story whose words an embedder picks, and brings it to an end. */

import { FORMAT } from ".";
import type { Embedder } from "../../coders/embedding";
import type { Model } from "../../model";
import { at, distinct } from "../../sequences";
import { Context } from "../../story/context";
import { sentences } from "../../story/layout";
import type { Options } from "../../story/options";
import { CALM } from "../../story/profiles";
import { openingOf } from "../../story/reader";
import { type Draft, Stuck } from "../../story/tables";
import { ending } from "./endings";
import { favouring, Pen } from "./pen";
import { premise } from "./prompts";
import { hasRemark } from "./remarks";

/** A story of this many chosen tokens can afford a last sentence that carries nothing. */
const SPARE_FROM = 150;
/** The tokens of a free first sentence before its end is hastened. */
const PATIENCE = 4;

/** One attempt at one story. */
export class Writer {
  private pen: Pen;
  private given: number;
  private lead = 0;

  constructor(
    private readonly model: Model,
    private readonly options: Options,
    private readonly onToken: (line: string) => void,
  ) {
    const { style, language, begin } = options;
    const context = new Context(model, FORMAT, premise(style, language, !!begin.coded));
    this.pen = this.penAfter(context, context.encode(begin.coded));
    this.given = this.draft.text.length;
  }

  get draft(): Draft {
    return this.pen.draft;
  }

  /** Writes the sentence that carries nothing. A `choosy` writer wants it to keep to the style. */
  async open(choosy: boolean): Promise<void> {
    const { model, options } = this;
    if (options.begin.coded) await this.leaveWord();
    this.draft.profile = CALM;
    await this.pen.endSentence(PATIENCE);
    this.refuseRemarks();
    const opening = model.encode(this.draft.text);
    const { context, ends } = openingOf(model, FORMAT, opening, FORMAT.openingSentences);
    const fits = options.begin.coded || context.prompt === options.style.continuation;
    if (!ends.includes(opening.length) || (choosy && !fits)) throw new Stuck();
    this.pen = this.penAfter(context, opening);
    [this.given, this.lead] = [this.draft.text.length, opening.length];
  }

  async body(embedder: Embedder): Promise<void> {
    while (!embedder.done) {
      await this.pen.token((table) => embedder.choose(table.weights));
      if (this.draft.tokens.length % 4 === 0) this.refuseRemarks();
    }
  }

  /** A `spare` last sentence is one that a copy can lose. */
  async end(spare: boolean): Promise<void> {
    const isLong = this.draft.tokens.length - this.lead >= SPARE_FROM;
    await ending(this.pen, this.options.style, this.options.language, spare || isLong);
    this.refuseRemarks();
    const said = sentences(this.draft.text);
    if (distinct(said).length < said.length) throw new Stuck();
  }

  /** One token that carries nothing, so that the user's last word isn't made longer. */
  private async leaveWord(): Promise<void> {
    if (!["word", "number", "apostrophe"].includes(this.draft.position)) return;
    const leaves = (token: number) => !/^[\p{L}\p{N}]/u.test(this.draft.vocabulary.piece(token));
    await this.pen.token(favouring(leaves, 2 ** 60));
    if (!leaves(at(this.draft.tokens, -1))) throw new Stuck();
    this.pen = this.penAfter(this.pen.context, this.draft.tokens); // As it is read.
  }

  private penAfter(context: Context, opening: readonly number[]): Pen {
    const draft = context.draft(this.options.profile, opening);
    if (!draft) throw new Stuck();
    return new Pen(context, draft, this.onToken);
  }

  private refuseRemarks(): void {
    const { prompt } = this.pen.context;
    if (hasRemark(prompt, this.draft.text, this.given, this.options.language)) throw new Stuck();
  }
}
