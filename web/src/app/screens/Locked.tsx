/** The locked page: a writer of tales that hide nothing. The passcode goes in as its first words. */

import { useSignal } from "@preact/signals";
import { proxy } from "comlink";
import { useEffect } from "preact/hooks";
import { StegaError } from "../../core/errors";
import { type Options, optionsOf } from "../../core/story/options";
import { chosenLanguage } from "../hiding";
import { cancel, run } from "../jobs";
import { writerFor } from "../models";
import { go } from "../navigation";
import { Copy } from "../parts/Copy";
import { DownloadNote } from "../parts/Downloads";
import { Output, TextBox } from "../parts/Field";
import { Form } from "../parts/Form";
import { Frame } from "../parts/Frame";
import { IconButton } from "../parts/Icon";
import { Trouble } from "../parts/Notice";
import { JobProgress } from "../parts/Progress";
import { unlock } from "../passcode";
import { attempt } from "../session";
import { t } from "../words";

const OWNER = "tale";

/** Words that no story can start with are passed over, since that error speaks of chats. */
function optionsFor(begin: string): Options {
  const manner = { style: "story", language: chosenLanguage() };
  try {
    return optionsOf({ ...manner, begin });
  } catch {
    return optionsOf(manner);
  }
}

export function Locked() {
  const [begin, tale, trouble] = [useSignal(""), useSignal(""), useSignal<unknown>(undefined)];
  const writer = writerFor(chosenLanguage());
  useEffect(() => {
    const clear = () => (begin.value = "");
    document.addEventListener("visibilitychange", clear);
    return () => document.removeEventListener("visibilitychange", clear);
  }, [begin]);
  async function write(options: Options) {
    if (!writer) throw new StegaError("ModelUnavailable");
    const { typed } = options.begin;
    // The first words may be the passcode with one slip, so the tale is shown from after them.
    const show = (texts: string[]) =>
      (tale.value = (typed && "…") + texts.join("\n\n").slice(typed.length));
    await run(OWNER, async (job) => {
      await job.load(writer);
      const report = proxy((done: number, texts: string[]) => {
        job.show("working", done);
        if (job.live) show(texts);
      });
      show(await job.call((jobs) => jobs.decoy("contact", options, report)));
    });
  }
  async function submit() {
    const words = begin.value;
    begin.value = "";
    if (await unlock(words)) cancel(OWNER);
    // Not awaited, so that the passcode can be tried again while a tale is written.
    else void attempt(trouble, () => write(optionsFor(words)));
  }
  const tools = <IconButton icon="settings" label={t("Settings")} onClick={() => go("settings")} />;
  return (
    <Frame tools={tools}>
      <p class="lead">{t("Give it a few words, and it makes up a little tale.")}</p>
      <section class="card">
        <Form submit={t("Write")} onSubmit={submit}>
          <TextBox
            label={t("First words")}
            value={begin}
            placeholder={t("Once upon a time")}
            autocapitalize="none"
          />
          <DownloadNote model={writer} />
        </Form>
        <JobProgress owner={OWNER} working={t("Writing…")} />
        <Trouble error={trouble.value} />
        {tale.value && (
          <>
            <Output look="story" label={t("Tale")} text={tale.value} />
            <Copy text={tale.value} />
          </>
        )}
      </section>
    </Frame>
  );
}
