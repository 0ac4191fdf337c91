/** The one way to write: `hideFor`. */

import data from "built/data.json";
import { equalBytes } from "./bytes";
import { CODERS, Embedder } from "./coders/embedding";
import { StegaError } from "./errors";
import { VoiceContext, voicesFor } from "./formats/v3/context";
import { Writer } from "./formats/v3/writer";
import { messageFor, type Recipient } from "./keys";
import { checkSecretSize, fileName, MAX_STORY_CHARS } from "./limits";
import type { Model } from "./model";
import { type Contents, pack, unpack } from "./packing";
import { lengthOf, same } from "./sequences";
import { fold } from "./story/folding";
import { paragraphs } from "./story/layout";
import { type Begin, NO_BEGIN, type Options } from "./story/options";
import { type Part, split } from "./story/parts";
import { DEFAULT } from "./story/profiles";
import { tokensOf } from "./story/reader";
import { Stuck } from "./story/tables";

/** After the choosy ones a message may claim a fact, since a long one can hardly avoid it. */
const { ATTEMPTS, CHOOSY_ATTEMPTS } = data.limits;

/** Gets the share of the work done, and the stories so far. The last may yet be started again. */
export type Progress = (share: number, texts: string[]) => void;

export interface Hidden extends Omit<Contents, "sender"> {
  /** The number of the one story to write again. The same secret always has the same parts. */
  only?: number;
}

/** One story, or several if the secret is long. A file's name is packed with it. */
export async function hideFor(
  model: Model,
  recipient: Recipient,
  { secret, name: given, only }: Hidden,
  { voice: chosen, begin }: Options,
  progress: Progress = () => undefined,
): Promise<string[]> {
  checkSecretSize(secret.length);
  const name = given ? fileName(given) : undefined;
  const { sender, voice = chosen } = recipient;
  const packed = await pack(model, { secret, sender, name });
  const back = await unpack(model, packed);
  if (!equalBytes(back.secret, secret) || back.name !== name) throw new StegaError("WritingFailed");
  const parts = split(packed, DEFAULT.part_bytes).filter(
    ({ number }) => number === (only ?? number),
  );
  const [context, texts] = [new VoiceContext(model, voice), [] as string[]];

  async function write(part: Part, choosy: boolean): Promise<string> {
    // Several stories with the same first words would stand out.
    const own = part.number === 1 ? begin : NO_BEGIN;
    let embedder: Embedder | undefined = undefined;
    const writer = new Writer(context, own.coded, choosy, (line) => {
      const share = 0.95 * (embedder?.fraction ?? 0); // The ending takes the rest.
      const text = shown(own, line).replace(/\ufffd$/, "");
      progress((texts.length + share) / parts.length, [...texts, text]);
    });
    if (own.coded) {
      await writer.leaveWord();
      await writer.firstSentence();
    }
    const { draft } = writer;
    const [lead, opening] = [draft.tokens.length, draft.text];
    embedder = new Embedder(
      CODERS[DEFAULT.coder],
      await messageFor(recipient, context, part, opening),
    );
    await writer.body(embedder);
    const carrying = [...draft.tokens];
    await writer.end();
    // The same tokens give the same tables, so it is enough that a reader finds those.
    const tokens = tokensOf(model, context.space + draft.text);
    const isFound =
      context.leads(tokens).includes(lead) &&
      (!!recipient.voice ||
        voicesFor(model, draft.text).some(({ language }) => language === voice.language));
    if (!isFound || !same(tokens.slice(0, carrying.length), carrying)) throw new Stuck();
    if (recipient.accepts?.(draft.text.slice(opening.length)) === false) throw new Stuck();
    return laidOut(own, draft.text);
  }

  for (const [index, part] of parts.entries()) {
    for (let attempt = 0; texts.length <= index; attempt++) {
      if (attempt === ATTEMPTS) throw new StegaError("WritingFailed");
      try {
        texts.push(await write(part, attempt < CHOOSY_ATTEMPTS));
      } catch (error) {
        if (!(error instanceof Stuck)) throw error;
      }
    }
  }
  return texts;
}

const shown = ({ typed, coded }: Begin, line: string): string => typed + line.slice(coded.length);

/** A story as it is shown, which must fold back to `line`. */
function laidOut(begin: Begin, line: string): string {
  const text = paragraphs(shown(begin, line), begin.typed.split(" ").length);
  if (lengthOf(text) > MAX_STORY_CHARS || !fold(text).endsWith(line)) throw new Stuck();
  return text;
}
