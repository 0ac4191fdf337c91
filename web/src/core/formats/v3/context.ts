/** What the model sees before a text of format 3, and the voices that a reader must try. */

import data from "built/data.json";
import { textOf, utf8 } from "../../bytes";
import type { Model } from "../../model";
import { languageOf } from "../../packing";
import { SCRIPTS } from "../../story/alphabet";
import { Context } from "../../story/context";
import { MAX_BEGIN_SENTENCES } from "../../story/options";
import type { Profile } from "../../story/profiles";
import { type Voice, voicesOf } from "../../story/voices";
import { VoiceDraft } from "./tables";

/** No text has fewer after its opening, not counting spaces. Most lines of a chat do. */
export const { SHORTEST_BYTES } = data.limits;

export class VoiceContext extends Context {
  readonly version = 3;
  override readonly space = " ";
  private readonly examples: number[];

  constructor(
    model: Model,
    readonly voice: Voice,
  ) {
    super(model, SCRIPTS, model.encode(voice.examples + voice.cue));
    this.examples = model.encode(voice.examples);
  }

  draft(profile: Profile, opening: readonly number[]): VoiceDraft {
    const draft = new VoiceDraft(this.vocabulary, profile, this.voice, this.examples);
    draft.extend(opening);
    return draft;
  }

  /** The tokens that a story's opening may have: none, or whole sentences. */
  leads(tokens: readonly number[]): number[] {
    return [0, ...this.vocabulary.sentenceEnds(tokens, MAX_BEGIN_SENTENCES, "pause")];
  }
}

export const sizeOf = (text: string): number => utf8(text.replace(/\s/g, "")).length;

/** Those that a line may be in, the likeliest first. A writer keeps to them. */
export function voicesFor(model: Model, line: string): Voice[] {
  const code = languageOf(textOf(utf8(line).subarray(0, SHORTEST_BYTES)));
  const isAbroad = code !== "en" && model.pin.languages.includes(code);
  return (isAbroad ? [code, "en"] : ["en"]).flatMap(voicesOf);
}
