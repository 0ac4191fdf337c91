/** What `bot/web/build.py` makes before it bundles these sources. */

declare module "*.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module "built/selftest.bin" {
  const bytes: Uint8Array;
  export default bytes;
}

/** The worker's bundle. */
declare module "built/worker.txt" {
  const source: string;
  export default source;
}

/** The gettext catalogues, by language. */
declare module "built/words.json" {
  export interface Catalogue {
    name: string;
    direction: "ltr" | "rtl";
    /** The plural form of each number under 200. Larger ones go as their last two digits do. */
    plurals: number[];
    messages: Record<string, string[]>;
  }
  const catalogues: Record<string, Catalogue>;
  export default catalogues;
}

/** stega_core's own tables and lists. */
declare module "built/data.json" {
  export interface Profile {
    name: string;
    top_k: number;
    temperature: number;
    /** The most of a packed secret that one story takes. */
    part_bytes: number;
    /** A candidate this many times less likely than the first is dropped. */
    floor: number | null;
    /** The rate that the temperature is steered to. */
    bits_per_word: number | null;
    coder: "Arithmetic" | "FixedLength" | "VariableLength";
  }

  export interface Packing {
    /** The messages that the model sees before a secret. */
    contexts: string[][];
    /** The bounds of the first choice: each context, and last raw bytes. */
    modes: number[];
  }

  export interface Style {
    request: string;
    /** The model sees one before the text, and no reader does. */
    lead_ins: string[];
    /** The same before the last sentence. */
    wind_up: string;
    subjects: string[];
    /** The body's prompt that goes on in this style. */
    continuation: string;
  }

  export interface Language {
    native_name: string;
    rough: boolean;
    /** The best for it, by its name on the hub. */
    model: string;
    styles: Record<string, Style>;
    /** A pattern for a remark about the task, or a slip into another language. */
    strays: string | null;
    /** What goes between sentences. */
    space: string;
  }

  type Limit =
    | `MAX_${"SECRET_BYTES" | "BEGIN_CHARS" | "TEXT_CHARS" | "STORY_CHARS" | "STORY_TOKENS"}`
    | `MAX_${"CONTACTS" | "NAME_CHARS" | "CARD_CHARS" | "BOOK_BYTES"}`
    | "ATTEMPTS";

  const data: {
    limits: Record<Limit, number>;
    characters: Record<"LETTERS" | "UNSPACED_LETTERS" | "PICTURES" | "LINE_BREAKS", string> &
      Record<"TYPED" | "LOWER", Record<string, string>>;
    formats: Record<1 | 2, { profiles: Profile[]; packing: Packing }>;
    profiles: Record<"DEFAULT" | "OTHER_LANGUAGES" | "FIRST_TOKEN" | "CALM" | "VARIED", Profile>;
    continuations: Record<"TALE" | "NOTE" | "ABROAD", string>;
    prompts: Record<"TRADES" | "EVENTS", string[]>;
    remarks: Record<"BAD_START" | "REMARK" | "OTHER_SCRIPT", string>;
    languages: Record<string, Language>;
    packing: Record<"REQUEST" | "ENGLISH_WORDS" | "SIGN", string>;
    SAFETY_WORDS: string[];
    selftest: {
      expected: string;
      caches: number;
      positions: number;
      passes: { cache: number; position: number; tokens: number[]; rows: number }[][];
    };
  };
  export default data;
}
