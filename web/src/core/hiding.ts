/** From a secret to its stories: packing, cutting into parts, second attempts and reading back. */

import data from "built/data.json";
import { equalBytes, joined, utf8 } from "./bytes";
import { CODERS, Embedder } from "./coders/embedding";
import { pack, unpack } from "./compression";
import { StegaError } from "./errors";
import { MAX_STORY_CHARS, OPENING_SENTENCES } from "./limits";
import type { Model } from "./model";
import { randomBytes } from "./random";
import { type Begin, NO_BEGIN, type Request } from "./request";
import { type KeyMaker, opened, SALT_BYTES, seal, transcribe, unseal } from "./rowless";
import { at, lengthOf, range, same } from "./sequences";
import { Context } from "./story/context";
import { paragraphs } from "./story/layout";
import { fold } from "./story/paste";
import { Stuck } from "./story/pen";
import { premise } from "./story/prompts";
import { Writer } from "./story/writer";

const { ATTEMPTS } = data.limits;
/** After these, any opening will do, even one that leads to another style. */
const CHOOSY_ATTEMPTS = 6;

/** Gets the share of the work done, and the stories so far. The last may yet be started again. */
export type Progress = (share: number, texts: string[]) => void;

/** One story, or several if the secret is long. Each has been read back. */
export async function hide(
  model: Model,
  source: KeyMaker,
  request: Request,
  progress: Progress = () => undefined,
): Promise<string[]> {
  const packed = await pack(model, request.secret);
  if (!equalBytes(await unpack(model, packed), request.secret))
    throw new StegaError("WritingFailed");
  const count = Math.ceil(packed.length / request.profile.part_bytes);
  const cut = (index: number) => Math.floor((packed.length * index) / count);
  const pieces = range(0, count).map((index) => packed.subarray(cut(index), cut(index + 1)));

  const texts: string[] = [];
  for (let attempts = 1; texts.length < count; attempts++) {
    if (attempts > ATTEMPTS) throw new StegaError("WritingFailed");
    const attempt = new Attempt(model, request, pieces, texts.length, (share, text) => {
      progress((texts.length + 0.95 * share) / count, [...texts, text]); // The ending takes the rest.
    });
    try {
      texts.push(await attempt.write(source, attempts <= CHOOSY_ATTEMPTS));
      attempts = 0;
    } catch (error) {
      if (!(error instanceof Stuck)) throw error;
    }
  }
  return texts;
}

class Attempt {
  private readonly own: Begin;
  private embedder?: Embedder;

  constructor(
    private readonly model: Model,
    private readonly request: Request,
    private readonly pieces: readonly Uint8Array[],
    private readonly part: number,
    private readonly report: (share: number, text: string) => void,
  ) {
    // Several stories with the same first words would stand out, so only the first has them.
    this.own = part ? NO_BEGIN : request.begin;
  }

  async write(source: KeyMaker, choosy: boolean): Promise<string> {
    const { model, request, own, pieces, part } = this;
    const line = await this.opening();
    const opening = model.encode(line);
    const { context, ends } = opened(model, opening, OPENING_SENTENCES);
    const fits = !choosy || own.coded || context.prompt === request.style.continuation;
    if (!ends.includes(opening.length) || !fits) throw new Stuck();

    const { salt, key } = await source.fresh(randomBytes(SALT_BYTES), utf8(line));
    this.embedder = new Embedder(
      CODERS[request.profile.coder],
      joined(salt, seal(key, pieces, part)),
    );
    const writer = this.writer(context, opening);
    await writer.story(this.embedder, pieces.length > 1);
    const text = paragraphs(this.shown(writer.line), own.typed.split(" ").length);
    if (lengthOf(text) > MAX_STORY_CHARS || !fold(text).endsWith(writer.line)) throw new Stuck();

    // Tables rest on tokens alone. So where a reader finds the same tokens, the writer's serve.
    const { readings, tokens } = transcribe(
      model,
      [request.profile],
      [ends.length, ends.length],
      writer.line,
    );
    const [reading] = readings;
    const end = opening.length + writer.tables.length;
    if (!reading || !same(tokens.slice(0, end), writer.tokens.slice(0, end))) throw new Stuck();
    for (const [index, table] of writer.tables.entries())
      reading.take(table, at(tokens, reading.lead + index));
    const read = await unseal(source, reading);
    if (!read || !equalBytes(read.value.piece, at(pieces, part))) throw new Stuck();
    return text;
  }

  private async opening(): Promise<string> {
    const { model, request, own } = this;
    const context = new Context(model, premise(request.style, request.language, !!own.coded));
    const opener = this.writer(context, context.encode(own.coded));
    if (own.coded) await opener.leaveWord();
    await opener.firstSentence();
    return opener.line;
  }

  private writer(context: Context, opening: readonly number[]): Writer {
    return new Writer(context, this.request, opening, (line) => {
      this.report(this.embedder?.fraction ?? 0, this.shown(line).replace(/\ufffd$/, ""));
    });
  }

  private shown(line: string): string {
    return this.own.typed + line.slice(this.own.coded.length);
  }
}
