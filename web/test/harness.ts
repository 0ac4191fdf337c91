/** The core's functions on plain JSON values, for tests/web to call in a browser. Bytes are hexadecimal. */

import { hexToBytes as bytes } from "@noble/curves/utils.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "../src/core/bytes";
import { CODERS } from "../src/core/coders/embedding";
import { passages } from "../src/core/copies/passages";
import { StegaError } from "../src/core/errors";
import { coverStory, type Route } from "../src/core/cover";
import { formatOf } from "../src/core/formats";
import { PremiseContext } from "../src/core/formats/v1";
import { AnswerContext } from "../src/core/formats/v2/context";
import { VoiceContext } from "../src/core/formats/v3/context";
import { CLAIM, isUnfit, LINK } from "../src/core/formats/v3/screen";
import { fileName } from "../src/core/limits";
import { hideFor } from "../src/core/hiding";
import type { KeyHolder, Recipient } from "../src/core/keys";
import { adding, type AddressBook, labelOf, sealed, unsealed } from "../src/core/keys/address_book";
import { cardLine, parseCard, safetyWords } from "../src/core/keys/address_book/cards";
import { skeletons } from "../src/core/keys/address_book/names";
import { ContactHolder, ContactRecipient } from "../src/core/keys/contact";
import { generatePassphrase, isEasilyGuessed } from "../src/core/keys/guessing";
import {
  foldFurther,
  foldPassphrase,
  hasLookAlikes,
  Passphrase,
} from "../src/core/keys/passphrase";
import { loadModel, type Model } from "../src/core/model";
import { probe } from "../src/core/model/selftest";
import { Tokenizer } from "../src/core/model/tokenizer";
import { languageOf, pack } from "../src/core/packing";
import { revealWith } from "../src/core/revealing";
import { at } from "../src/core/sequences";
import { advance, endsSentence } from "../src/core/story/alphabet";
import { clean, fold } from "../src/core/story/folding";
import { paragraphs } from "../src/core/story/layout";
import { optionsOf } from "../src/core/story/options";
import { DEFAULT, NAMED } from "../src/core/story/profiles";
import { indexIn } from "../src/core/story/tables";
import { Download } from "../src/worker/download";
import type { Listing } from "../src/worker/shelf";
import { roomFunctions } from "./rooms";

interface Book {
  identity: string;
  contacts: { name: string; card: string }[];
}
type Lock = { passphrase: string } | { book: Book };
type Given = Parameters<typeof optionsOf>[0];

let model: Model;

const bookOf = ({ identity, contacts }: Book): AddressBook => ({
  identity: bytes(identity),
  contacts: contacts.map(({ name, card }) => ({ name, card: parseCard(card) })),
});

const fieldsOf = ({ identity, contacts }: AddressBook): Book => ({
  identity: hex(identity),
  contacts: contacts.map(({ name, card }) => ({ name, card: cardLine(card) })),
});

/** A book's is its first contact. */
function recipientOf(lock: Lock): Recipient {
  if ("passphrase" in lock) return new Passphrase(lock.passphrase);
  const { identity, contacts } = bookOf(lock.book);
  return new ContactRecipient(identity, at(contacts, 0).card);
}

const holderOf = (lock: Lock): KeyHolder<unknown> =>
  "passphrase" in lock ? new Passphrase(lock.passphrase) : new ContactHolder(bookOf(lock.book));

async function openAll(lock: Lock, text: string) {
  const findings = await revealWith(model, [holderOf(lock)], text);
  const secrets = findings.secrets.map(({ secret, sender, name, key, mended }) => {
    return { secret: hex(secret), sender, name, key, mended };
  });
  return { ...findings, secrets };
}

const functions = {
  ...roomFunctions(() => model),
  probe,
  fold,
  foldPassphrase,
  foldFurther,
  fileName,
  languageOf,
  hasLookAlikes,
  skeletons,
  labelOf: (book: Book, name: string) => labelOf(bookOf(book), name),
  passages: (text: string) => passages(clean(text)).map(({ offset }) => offset),
  isEasilyGuessed,
  generatePassphrase,
  paragraphs,
  shares: (coder: keyof typeof CODERS, weights: number[]) => CODERS[coder](weights),
  begin: (begin: string) => optionsOf({ begin }).begin,
  card: (text: string) => cardLine(parseCard(text)),
  shortCard: (form: string) => cardLine(parseCard(bytes(form))),
  safetyWords: (one: string, other: string) => safetyWords(bytes(one), bytes(other)).join(" "),
  adding: (book: Book, name: string, card: string) =>
    fieldsOf(adding(bookOf(book), name, parseCard(card))),
  sealed: (book: Book, passphrase: string) => sealed(bookOf(book), passphrase),
  unsealed: async (text: string, passphrase: string) => fieldsOf(await unsealed(text, passphrase)),

  screen: (text: string, code: string) => [isUnfit(text, code), LINK.test(text), CLAIM.test(text)],

  /** Whether the alphabet admits these bytes, and whether they end a sentence. */
  grammar(text: string) {
    const state = advance({ position: "space" }, bytes(text));
    return [!!state, endsSentence(state, "")];
  },

  tokenise(definition: string, texts: string[]) {
    const tokenizer = new Tokenizer(definition);
    return texts.map((text) => tokenizer.encode(text));
  },

  async load(fingerprint: string) {
    const listings = (await (await fetch("models.json")).json()) as Listing[];
    const listing = at(
      listings.filter((one) => one.fingerprint === fingerprint),
      0,
    );
    const { signal } = new AbortController();
    model = await loadModel(
      new Download(location.href, listing, signal, () => undefined).pieces(),
      listing,
    );
  },

  async logits(tokens: number[], rows: number) {
    return (await model.engine.logits(tokens, rows)).map((row) => Array.from(row));
  },

  /** The table of an older format under each profile, after an opening. */
  async olderTables(version: number, prompt: string, opening: string) {
    const context = version === 1 ? new PremiseContext(model) : new AnswerContext(model, prompt);
    const tokens = context.encode(opening);
    const logits = at(await context.logits(tokens), 0);
    return NAMED.map((profile) => {
      const table = context.draft(profile, tokens)?.table(logits);
      return table ? [Array.from(table.tokens), Array.from(table.weights)] : null;
    });
  },

  /** Under each profile, the hash of the whole tables that a text's tokens would be chosen from. */
  async tables(language: string, style: string, text: string) {
    const context = new VoiceContext(model, optionsOf({ language, style }).voice);
    const runs = NAMED.map((one) => ({ draft: context.draft(one, []), hash: sha256.create() }));
    for (const token of context.encode(text)) {
      const logits = at(await context.logits(at(runs, 0).draft.tokens), 0);
      for (const { draft, hash } of runs) {
        const table = draft.table(logits);
        for (const part of [table.tokens, table.weights]) hash.update(new Uint8Array(part.buffer));
        const index = indexIn(table, token);
        if (index === undefined) draft.extend([token]);
        else draft.choose(table, index);
      }
    }
    return runs.map(({ hash }) => hex(hash.digest()));
  },

  spent: () => model.engine.spent,

  pack: async (secret: string, sender?: string, name?: string) =>
    hex(await pack(model, { secret: bytes(secret), sender, name })),

  async unpack(version: number, packed: string) {
    const { secret, sender, name } = await formatOf(version).unpack(model, bytes(packed));
    return [hex(secret), sender, name];
  },

  hide: (lock: Lock, secret: string, options: Given, name?: string) =>
    hideFor(model, recipientOf(lock), { secret: bytes(secret), name }, optionsOf(options)),

  decoy: (route: Route, options: Given) => coverStory(model, route, optionsOf(options)),

  /** As stega_core's readers of one secret. */
  async open(lock: Lock, text: string) {
    const { secrets, incomplete } = await openAll(lock, text);
    if (secrets.length + incomplete.length > 1) return { error: "SeveralSecrets" };
    if (incomplete.length) return { error: "MissingParts" };
    return secrets[0] ?? { error: "passphrase" in lock ? "WrongPassphrase" : "NotFromContact" };
  },

  async openAll(lock: Lock, text: string) {
    const findings = await openAll(lock, text);
    return { ...findings, secrets: findings.secrets.map(({ secret }) => secret) };
  },

  /** Tokens a second, over the tables of a text that is fed `rows` tokens at a time. */
  async speed(text: string, rows: number) {
    const context = new VoiceContext(model, optionsOf().voice);
    const tokens = context.encode(text);
    const draft = context.draft(DEFAULT, tokens.slice(0, 1));
    await context.logits(tokens.slice(0, 1));
    const began = performance.now();
    for (let start = 1; start < tokens.length; start += rows) {
      const end = Math.min(start + rows, tokens.length);
      const logits = await context.logits(tokens.slice(0, end - 1), end - start);
      for (const [index, row] of logits.entries()) {
        draft.table(row);
        draft.extend([at(tokens, start + index)]);
      }
    }
    return (1000 * (tokens.length - 1)) / (performance.now() - began);
  },
};

/** The results of many calls. A refusal is its name, and its cause if it has one. */
async function each(name: keyof typeof functions, calls: unknown[][]): Promise<unknown[]> {
  const results = [];
  for (const given of calls) {
    try {
      results.push(await (functions[name] as (...given: unknown[]) => unknown)(...given));
    } catch (error) {
      if (!(error instanceof StegaError)) throw error;
      results.push({ error: error.name, cause: error.details.cause ?? "" });
    }
  }
  return results;
}

Object.assign(globalThis, { each });
