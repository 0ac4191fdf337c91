/** From a secret to a story. */

import { useSignal } from "@preact/signals";
import data from "built/data.json";
import { proxy } from "comlink";
import { utf8 } from "../../core/bytes";
import { cardBytes } from "../../core/keys/address_book/cards";
import { StegaError } from "../../core/errors";
import { checkSecretSize } from "../../core/limits";
import { DEFAULT_STYLE, optionsOf } from "../../core/story/options";
import { at } from "../../core/sequences";
import type { Seal } from "../../worker/main";
import { idOf, labelled, withKey } from "../contacts";
import { isBusy, run } from "../jobs";
import { listings, modelOf, nameOf, ownCard, writerFor } from "../models";
import { Chips, FileButton, Form, Select, TextBox } from "../parts/Field";
import { Icon } from "../parts/Icon";
import { Trouble } from "../parts/Notice";
import { accept, NewPassphrase } from "../parts/Passphrase";
import { attempt, CopyButton, DownloadNote, Result, Submit } from "../parts/Work";
import { isStale, type Recipe } from "../recipe";
import { writing } from "../session";
import { share } from "../sharing";
import { book, CardGone, choices, choose } from "../storage";
import { Refusal } from "../troubles";
import { t, tn } from "../words";

const { secret, attached, reader, passphrase, refused, begin, draft, written, trouble } = writing;
/** As the command line prints them. */
const BETWEEN = "\n\n\n";

const language = () =>
  (data.languages[choices.value.language ?? ""] && choices.value.language) ?? "en";
const contact = () => reader.value && withKey(book.value, reader.value.card.key);
const model = () => writerFor(language(), contact()?.card);

const style = () => choices.value.style ?? DEFAULT_STYLE;

const isDecoy = () => attached.value === "decoy";

function file() {
  if (attached.value === "decoy")
    return { name: t("None: this is a decoy"), bytes: new Uint8Array() };
  if (attached.value !== "card") return attached.value;
  return {
    name: t("Your card"),
    bytes: ownCard.value ? cardBytes(ownCard.value) : new Uint8Array(),
  };
}

/** A passphrase typed earlier must not take the place of a contact who has been removed. */
function seal(): Seal | undefined {
  if (!reader.value) return { passphrase: passphrase.value };
  const [identity, card] = [book.value?.identity, contact()?.card];
  return identity && card && { identity, card };
}

const wanted = (): Recipe => ({
  secret: file()?.bytes ?? utf8(secret.value),
  name: typeof attached.value === "object" ? attached.value.name : undefined,
  decoy: isDecoy() ? (reader.value ? "contact" : "passphrase") : undefined,
  seal: seal(),
  writer: model(),
  style: style(),
  language: language(),
  begin: begin.value,
});

function lackingWriter(): Error {
  const needed = data.languages[language()]?.model ?? "";
  if (!listings.value.length) return new StegaError("ModelUnavailable");
  return new Refusal(() =>
    t("No writer here knows this language. Whoever runs this site can add the model {model}.", {
      model: needed,
    }),
  );
}

async function hide(): Promise<void> {
  if (!book.value && (reader.value || attached.value === "card")) throw new CardGone();
  const recipe = wanted();
  const { secret, name, decoy, seal, writer } = recipe;
  if (!decoy) checkSecretSize(secret.length);
  const options = optionsOf(recipe);
  if (!seal) throw new Refusal(() => t("That contact has been removed. Choose who can read it."));
  if (!decoy && "passphrase" in seal && !accept(seal.passphrase, refused)) return;
  if (!writer) throw lackingWriter();
  await run("write", async (job) => {
    await job.load(writer);
    const report = proxy((done: number, texts: string[]) => {
      job.show("working", done);
      if (job.live) draft.value = texts;
    });
    try {
      const texts = await job.call((jobs) =>
        decoy
          ? jobs.decoy(decoy, options, report)
          : jobs.hide(seal, { secret, name }, options, report),
      );
      written.value = { recipe, texts };
    } finally {
      draft.value = [];
    }
  });
}

async function attach(chosen: File): Promise<void> {
  checkSecretSize(chosen.size);
  attached.value = { name: chosen.name, bytes: new Uint8Array(await chosen.arrayBuffer()) };
}

function Secret() {
  const held = file();
  if (!held) {
    const pick = (chosen: File) => void attempt(trouble, () => attach(chosen));
    return (
      <TextBox
        label={t("Secret")}
        value={secret}
        rows={3}
        placeholder={t("What you really want to say. It stays on this device.")}
        action={
          <div class="links">
            <button type="button" class="link" onClick={() => (attached.value = "decoy")}>
              {t("Decoy")}
            </button>
            <FileButton label={t("Use a file")} look="link" onFile={pick} />
          </div>
        }
      />
    );
  }
  return (
    <fieldset class="field">
      <legend>{t("Secret")}</legend>
      <div class="attached">
        <Icon name="file" />
        <bdi>{held.name}</bdi>
        <span class="hint">{!isDecoy() && tn("{n} byte", "{n} bytes", held.bytes.length)}</span>
        <button
          type="button"
          class="round"
          aria-label={t("Remove")}
          onClick={() => (attached.value = undefined)}
        >
          <Icon name="close" />
        </button>
      </div>
      {isDecoy() && (
        <p class="hint">
          {t(
            "It reads like the others, and hides nothing. Post some, so that no one can tell which texts matter.",
          )}
        </p>
      )}
    </fieldset>
  );
}

function Reader() {
  const [known, writer] = [contact(), model()];
  const rows = labelled(book.value);
  if (reader.value && !known)
    rows.push({ contact: reader.value, label: t("{name} (removed)", { name: reader.value.name }) });
  const differs = known && writer && modelOf(known.card) !== writer;
  return (
    <>
      {rows.length > 0 && (
        <Select
          label={t("Who can read it")}
          value={reader.value ? idOf(reader.value) : ""}
          options={[
            ["", t("Anyone with the passphrase")],
            ...rows.map((row): [string, string] => [idOf(row.contact), row.label]),
          ]}
          onChange={(id) => (reader.value = rows.find((row) => idOf(row.contact) === id)?.contact)}
          hint={
            differs &&
            t("Their card names another writer. To read this, they will need “{writer}”.", {
              writer: nameOf(writer),
            })
          }
        />
      )}
      {!reader.value && !isDecoy() && (
        <NewPassphrase
          refused={refused}
          value={passphrase}
          hint={t("Agree on it with your reader, but not in the same chat.")}
        />
      )}
    </>
  );
}

function Manner() {
  const languages = Object.entries(data.languages).map(
    ([code, { native_name, rough }]): [string, string] => [
      code,
      rough ? t("{language} (rough)", { language: native_name }) : native_name,
    ],
  );
  return (
    <>
      <Chips
        label={t("Style")}
        value={style()}
        options={[
          ["message", t("Message")],
          ["story", t("Tale")],
          ["review", t("Review")],
          ["diary", t("Diary")],
        ]}
        onChange={(style) => choose({ style })}
      />
      <div class="pair">
        <TextBox label={t("First words")} value={begin} placeholder={t("Optional")} />
        <Select
          label={t("Language")}
          value={language()}
          options={languages}
          onChange={(code) => choose({ language: code })}
        />
      </div>
      {data.languages[language()]?.rough && (
        <p class="hint">
          {t("The writer makes mistakes in this language. Read the text before you send it.")}
        </p>
      )}
    </>
  );
}

/** Several stories go one message each. */
function Actions({ texts }: { texts: string[] }) {
  const next = useSignal(0);
  function shareNext() {
    share(at(texts, next.value));
    next.value = (next.value + 1) % texts.length;
  }
  return (
    <div class="actions">
      <CopyButton text={texts.join(BETWEEN)} look="primary" />
      <button type="button" onClick={shareNext}>
        {texts.length > 1
          ? t("Share {part} of {parts}", { part: next.value + 1, parts: texts.length })
          : t("Share")}
      </button>
      <button type="button" onClick={() => void attempt(trouble, hide)}>
        {t("Write another")}
      </button>
    </div>
  );
}

function verdictOn(texts: string[], stale: boolean): string {
  if (stale) return t("Don’t send this story: it is from before your changes. Hide again.");
  if (isDecoy()) return t("Ready. This decoy hides nothing.");
  if (texts.length === 1)
    return t("Ready. Send it just as it is, or write another if it doesn’t sound like you.");
  return tn(
    "Ready, in {n} story. Your reader needs them all.",
    "Ready, in {n} stories. Your reader needs them all.",
    texts.length,
  );
}

export function Write() {
  const growing = isBusy("write");
  const texts = growing ? [] : (written.value?.texts ?? []);
  const stale = !!written.value && isStale(written.value, wanted());
  return (
    <div class="columns">
      <Form look="card" onSubmit={() => attempt(trouble, hide)}>
        <Secret />
        <Reader />
        <Manner />
        <DownloadNote model={model()} owner="write" trouble={trouble} />
        <Trouble error={trouble.value} />
        <Submit owner="write" label={t("Hide")} working={t("Writing…")} />
      </Form>
      <Result
        label={t("Story")}
        text={(growing ? draft.value : texts).join(BETWEEN)}
        placeholder={t(
          "An ordinary text will appear here, with your secret hidden in its choice of words.",
        )}
        verdict={texts.length ? verdictOn(texts, stale) : undefined}
        growing={growing}
        stale={stale}
      >
        {texts.length > 0 && !stale && <Actions texts={texts} />}
      </Result>
    </div>
  );
}
