/** The one way to write: `hideFor`. */

import data from "built/data.json";
import { equalBytes, joined, utf8 } from "./bytes";
import { CODERS, Embedder } from "./coders/embedding";
import { StegaError } from "./errors";
import { CURRENT } from "./formats";
import { Writer } from "./formats/v2/writer";
import type { Recipient } from "./keys";
import { checkSecretSize, MAX_STORY_CHARS } from "./limits";
import type { Model } from "./model";
import { pack, unpack } from "./packing";
import { randomBytes } from "./random";
import { lengthOf, same } from "./sequences";
import { fold } from "./story/folding";
import { paragraphs } from "./story/layout";
import { type Begin, NO_BEGIN, type Options } from "./story/options";
import { label, type Part, partBytes, split } from "./story/parts";
import { tokensOf } from "./story/reader";
import { Stuck } from "./story/tables";

const { ATTEMPTS } = data.limits;
/** After these, any opening will do, even one that leads to another style. */
const CHOOSY_ATTEMPTS = 6;

/** Gets the share of the work done, and the stories so far. The last may yet be started again. */
export type Progress = (share: number, texts: string[]) => void;

/** One story, or several if the secret is long. */
export async function hideFor(
  model: Model,
  recipient: Recipient,
  secret: Uint8Array,
  options: Options,
  progress: Progress = () => undefined,
): Promise<string[]> {
  checkSecretSize(secret.length);
  const packed = await pack(model, secret);
  if (!equalBytes(await unpack(model, packed), secret)) throw new StegaError("WritingFailed");
  const texts: string[] = [];

  async function write(part: Part, choosy: boolean): Promise<string> {
    // Several stories with the same first words would stand out.
    const own = part.number === 1 ? options : { ...options, begin: NO_BEGIN };
    let embedder: Embedder | undefined = undefined;
    const writer = new Writer(model, own, (line) => {
      const share = 0.95 * (embedder?.fraction ?? 0); // The ending takes the rest.
      const text = shown(own.begin, line).replace(/\ufffd$/, "");
      progress((texts.length + share) / part.count, [...texts, text]);
    });
    await writer.open(choosy);
    const noise = randomBytes(recipient.noiseBytes);
    const [salt, key] = await recipient.storyKey(noise, utf8(writer.draft.text));
    const { envelope, version } = CURRENT;
    const sealed = envelope.seal(key, partBytes(part), label(version, part.count === 1));
    embedder = new Embedder(CODERS[own.profile.coder], joined(salt, sealed));
    await writer.body(embedder);
    const carrying = [...writer.draft.tokens];
    await writer.end(part.count > 1);
    // The same tokens give the same tables, so it is enough that a reader finds those.
    const line = writer.draft.text;
    if (!same(tokensOf(model, line).slice(0, carrying.length), carrying)) throw new Stuck();
    return laidOut(own.begin, line);
  }

  for (const part of split(packed, options.profile.part_bytes)) {
    for (let attempt = 0; texts.length < part.number; attempt++) {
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
