/** From a paste to its secrets. */

import { useMemo } from "preact/hooks";
import { equalBytes, textOf, utf8 } from "../../core/bytes";
import { type Card, parseCard } from "../../core/keys/address_book/cards";
import { StegaError } from "../../core/errors";
import { nameOf, readers } from "../models";
import { Form, TextBox } from "../parts/Field";
import { Trouble } from "../parts/Notice";
import { Passphrase } from "../parts/Passphrase";
import { attempt, CopyButton, DownloadNote, Result, Submit } from "../parts/Work";
import { hasOpened, reveal, untried } from "../revealing";
import { type Gathered, reading, sheet } from "../session";
import { save } from "../sharing";
import { book } from "../storage";
import { wordsFor } from "../troubles";
import { megabytes, t, tn } from "../words";

const { story, passphrase, trouble } = reading;

type Revealed = Gathered["secrets"][number];

/** None if the bytes are not a text that a box can show. */
function asText(secret: Uint8Array): string | undefined {
  const text = textOf(secret);
  return equalBytes(utf8(text), secret) && !/[^\P{Cc}\t\n\r]/u.test(text) ? text : undefined;
}

function asCard(secret: Uint8Array): Card | undefined {
  try {
    return parseCard(secret);
  } catch {
    return undefined;
  }
}

function verdictOn({ key, name, mended }: Revealed): string {
  const source = !key
    ? t("Opened with the passphrase.")
    : key.own
      ? t("You wrote this to {name}.", { name: key.contact })
      : t("From {name}.", { name: key.contact });
  const sentences = [source];
  if (name) sentences.push(t("The file is named “{name}”.", { name }));
  if (mended) sentences.push(t("The copy was damaged, but the secret is exact."));
  return sentences.join(" ");
}

/** Only the first is scrolled to, and only the last can clear them all. */
function Secret({ found, index, count }: { found?: Revealed; index: number; count: number }) {
  const [text, card] = useMemo(
    () => (found ? [asText(found.secret), asCard(found.secret)] : []),
    [found],
  );
  function placeholder() {
    if (!found) return t("If the story hides something for you, it will appear here.");
    if (card) return t("It is someone’s card.");
    return tn("It is a file of {n} byte.", "It is a file of {n} bytes.", found.secret.length);
  }
  return (
    <Result
      label={
        count > 1 ? t("Secret {number} of {count}", { number: index + 1, count }) : t("Secret")
      }
      follows={index > 0}
      text={text ?? ""}
      placeholder={placeholder()}
      verdict={found && verdictOn(found)}
    >
      {found && (
        <div class="actions">
          {card && (
            <button
              type="button"
              class="primary"
              onClick={() => (sheet.value = { kind: "add", card })}
            >
              {t("Add a contact")}
            </button>
          )}
          {text && <CopyButton text={text} />}
          <button
            type="button"
            onClick={() => save(found.name ?? (text ? "note.txt" : "note.bin"), found.secret)}
          >
            {t("Save as a file")}
          </button>
          {index === count - 1 && (
            <button type="button" onClick={() => (story.value = "")}>
              {t("Clear")}
            </button>
          )}
        </div>
      )}
    </Result>
  );
}

export function Read() {
  const hasContacts = !!book.value?.contacts.length;
  const gathered = reading.found.value;
  const { secrets = [], incomplete = [] } = gathered ?? {};
  return (
    <div class="columns">
      <Form look="card" onSubmit={() => attempt(trouble, () => reveal(readers()))}>
        <TextBox
          label={t("Story")}
          value={story}
          rows={8}
          placeholder={t("Paste the whole story here.")}
        />
        <Passphrase
          value={passphrase}
          hint={hasContacts && t("A story from a contact needs none.")}
        />
        <DownloadNote model={readers()[0]} owner="read" trouble={trouble} />
        <Trouble error={trouble.value} />
        {incomplete.map((lack, index) => (
          <p key={index} class="notice trouble" role="alert">
            {wordsFor(new StegaError("MissingParts", lack))}
          </p>
        ))}
        {untried().length > 0 && (
          <div class="notice">
            <p>
              {hasOpened(gathered)
                ? t("The rest of this text may hold more, by a writer that you haven’t downloaded.")
                : t("Or it may be by a writer that you haven’t downloaded.")}
            </p>
            <div class="links">
              {untried().map((model) => (
                <button
                  key={model.fingerprint}
                  type="button"
                  class="link"
                  onClick={() => void attempt(trouble, () => reveal([model], gathered))}
                >
                  {t("Try “{writer}”: {size}", {
                    writer: nameOf(model),
                    size: megabytes(model.bytes),
                  })}
                </button>
              ))}
            </div>
          </div>
        )}
        <Submit owner="read" label={t("Reveal")} working={t("Reading…")} />
      </Form>
      <div class="stack results">
        {(secrets.length ? secrets : [undefined]).map((found, index) => (
          <Secret key={index} found={found} index={index} count={secrets.length} />
        ))}
      </div>
    </div>
  );
}
