/** From a secret to a story. */

import { useSignal } from "@preact/signals";
import data from "built/data.json";
import { proxy } from "comlink";
import { utf8 } from "../../core/bytes";
import { StegaError } from "../../core/errors";
import { foldPassphrase } from "../../core/keys";
import { checkSecretSize } from "../../core/limits";
import { requestFor } from "../../core/request";
import { at, same } from "../../core/sequences";
import { run } from "../jobs";
import { listings, modelOf, nameOf, writerFor } from "../models";
import { Chips, FileButton, Form, Passphrase, Select, TextBox } from "../parts/Field";
import { Icon } from "../parts/Icon";
import { Trouble } from "../parts/Notice";
import { attempt, CopyButton, DownloadNote, isBusy, Result, Submit } from "../parts/Work";
import { passphrase, writing } from "../session";
import { share } from "../sharing";
import { book, choices, choose } from "../storage";
import { Refusal } from "../troubles";
import { t, tn } from "../words";

const { secret, file, reader, begin, draft, stories, madeOf, trouble } = writing;
/** As the command line prints them. */
const BETWEEN = "\n\n\n";

const language = () =>
  (data.languages[choices.value.language ?? ""] && choices.value.language) ?? "en";
const contact = () => book.value?.contacts.find(({ name }) => name === reader.value);
const model = () => writerFor(language(), contact()?.card);

const ingredients = () => [
  file.value ?? secret.value,
  reader.value,
  reader.value || passphrase.value,
];

function lock() {
  const [identity, card] = [book.value?.identity, contact()?.card];
  if (identity && card) return { identity, cards: [card] };
  // Another tab has removed the contact. A passphrase typed earlier must not take their place.
  if (reader.value)
    throw new Refusal(() => t("That contact has been removed. Choose who can read it."));
  foldPassphrase(passphrase.value);
  return { passphrase: passphrase.value };
}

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
  const bytes = file.value?.bytes ?? utf8(secret.value);
  const request = requestFor(bytes, {
    style: choices.value.style,
    language: language(),
    begin: begin.value,
  });
  const [keys, writer] = [lock(), model()];
  if (!writer) throw lackingWriter();
  stories.value = draft.value = [];
  madeOf.value = ingredients();
  stories.value = await run("write", async (job) => {
    await job.load(writer);
    const report = proxy((done: number, texts: string[]) => {
      job.show("working", done);
      if (job.live) draft.value = texts;
    });
    return job.call((jobs) => jobs.hide(request, keys, report));
  });
}

async function attach(chosen: File): Promise<void> {
  checkSecretSize(chosen.size);
  file.value = { name: chosen.name, bytes: new Uint8Array(await chosen.arrayBuffer()) };
}

function Secret() {
  if (!file.value) {
    const pick = (chosen: File) => void attempt(trouble, () => attach(chosen));
    return (
      <TextBox
        label={t("Secret")}
        value={secret}
        rows={3}
        placeholder={t("What you really want to say. It stays on this device.")}
        action={<FileButton label={t("Use a file")} look="link" onFile={pick} />}
      />
    );
  }
  return (
    <fieldset class="field">
      <legend>{t("Secret")}</legend>
      <div class="attached">
        <Icon name="file" />
        <bdi>{file.value.name}</bdi>
        <span class="hint">{tn("{n} byte", "{n} bytes", file.value.bytes.length)}</span>
        <button
          type="button"
          class="round"
          aria-label={t("Remove")}
          onClick={() => (file.value = undefined)}
        >
          <Icon name="close" />
        </button>
      </div>
    </fieldset>
  );
}

function Reader() {
  const [known, writer] = [contact(), model()];
  const names = [...(book.value?.contacts.map(({ name }) => name) ?? []), reader.value].filter(
    Boolean,
  );
  const differs = known && writer && modelOf(known.card) !== writer;
  return (
    <>
      {names.length > 0 && (
        <Select
          label={t("Who can read it")}
          value={reader.value}
          options={[
            ["", t("Anyone with the passphrase")],
            ...[...new Set(names)].map((name): [string, string] => [name, name]),
          ]}
          onChange={(name) => (reader.value = name)}
          hint={
            differs &&
            t("Their card names another writer. To read this, they will need “{writer}”.", {
              writer: nameOf(writer),
            })
          }
        />
      )}
      {!reader.value && (
        <Passphrase
          fresh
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
        value={choices.value.style ?? "story"}
        options={[
          ["story", t("Tale")],
          ["message", t("Message")],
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

function verdictOn(texts: string[]): string {
  if (!same(madeOf.value, ingredients())) return t("This story is from before your changes.");
  if (texts.length === 1) return t("Ready. Send it just as it is.");
  return tn(
    "Ready, in {n} story. Your reader needs them all.",
    "Ready, in {n} stories. Your reader needs them all.",
    texts.length,
  );
}

export function Write() {
  const growing = isBusy("write") && !stories.value.length;
  const texts = stories.value;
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
        verdict={texts.length ? verdictOn(texts) : undefined}
        growing={growing}
      >
        {texts.length > 0 && <Actions texts={texts} />}
      </Result>
    </div>
  );
}
