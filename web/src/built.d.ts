/** What `bot/web/build.py` makes before it bundles these sources. */

declare module "*.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module "built/selftest.bin" {
  const bytes: Uint8Array;
  export default bytes;
}

/** A worker's bundle. */
declare module "*.txt" {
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
    /** The most of a packed secret that one story takes. */
    part_bytes: number;
    /** Added to a voice's temperature. None is Yang and Ling's table of eight. */
    warmth: number | null;
    /** Of that table. */
    temperature: number;
    coder: "Arithmetic" | "FixedLength" | "VariableLength";
  }

  /** `stega_core.story.voices` says what each field means. */
  export interface Voice {
    language: string;
    style: string;
    examples: string;
    cue: string;
    usual: string;
    first_temperature: number;
    stages: [words: number, temperature: number, rate: number | null][];
    knee: number | null;
    capitals: number;
    avoid: string[];
    avoid_after: Record<string, string[]>;
    first: Record<string, number>;
    bias: Record<string, number>;
  }

  export interface Language {
    native_name: string;
    rough: boolean;
    /** The best for it, by its name on the hub. */
    model: string;
    voices: Voice[];
  }

  type Limit =
    | `MAX_${"SECRET_BYTES" | "BEGIN_CHARS" | "TEXT_CHARS" | "STORY_CHARS" | "STORY_TOKENS"}`
    | `MAX_${"CONTACTS" | "NAME_CHARS" | "FILE_NAME_CHARS" | "CARD_CHARS" | "BOOK_BYTES"}`
    | "ATTEMPTS"
    | "CHOOSY_ATTEMPTS"
    | "MAX_TRIALS"
    | "LARGEST_MESSAGE"
    | "SHORTEST_BYTES";

  type TableNumber =
    | "UNUSUAL"
    | "AVOIDED"
    | "AVOIDED_AFTER"
    | "ECHO"
    | "RECENT"
    | "RECENT_TOKENS"
    | "LONG_TOKEN"
    | "UNLISTED_FIRST"
    | "WORTH_KEEPING"
    | "GAIN"
    | "SWING"
    | "SHARED_BITS"
    | "RATE_PER_WARMTH"
    | "TOP_K"
    | `IMPLAUSIBLE_${"TOKENS" | "BITS"}`;

  type WriterNumber =
    | "SENTENCE_TOKENS"
    | "PATIENCE"
    | `${"OPENING" | "ENDING"}_TEMPERATURE`
    | "HASTE"
    | "HASTE_PER_TOKEN"
    | "MOST_HASTE"
    | `RUT_${"TOKENS" | "BITS"}`;

  const data: {
    limits: Record<Limit, number>;
    characters: Record<
      "LETTERS" | "UNSPACED_LETTERS" | "PICTURES" | "LINE_BREAKS" | "BARRED",
      string
    > &
      Record<"TYPED" | "LOWER", Record<string, string>>;
    profiles: Profile[];
    languages: Record<string, Language>;
    tables: Record<TableNumber, number>;
    writer: Record<WriterNumber, number> & { STOPS: string[] };
    screen: Record<"LINK" | "CLAIM", string> & {
      LISTS: Record<string, { words: string; phrases: string[] }>;
    };
    cover: Record<"LOG_SIZE" | "SPREAD" | "SMALLEST" | "LARGEST", number>;
    packing: Record<"HEADING" | "ENGLISH_WORDS" | "SIGN", string> &
      Record<"FIELDS" | "MODES" | "GOES_ON", number[]> & {
        CONTEXTS: Record<string, string[]>;
        SMALLEST: number;
      };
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
