/** What surrounds a job: the download that it needs, its progress, and its result. */

import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Listing } from "../../worker/shelf";
import { cancel, isBusy, loaded, run, statusOf, unkept } from "../jobs";
import { chosen, isKept, smallest } from "../models";
import { copy } from "../sharing";
import { choose } from "../storage";
import { locale, megabytes, t } from "../words";
import { Field } from "./Field";
import { Icon } from "./Icon";
import { Notice } from "./Notice";

/** Runs a user's action, and keeps its failure to be shown. */
export async function attempt(
  trouble: Signal<unknown>,
  action: () => Promise<unknown>,
): Promise<void> {
  trouble.value = undefined;
  try {
    await action();
  } catch (error) {
    // A cancelled job may end late, and must not hide a newer one's failure.
    if (!(error instanceof Error && error.name === "Cancelled")) trouble.value = error;
  }
}

/** Nothing is downloaded until the user has been shown this. */
export function DownloadNote({
  model,
  owner,
  trouble,
}: {
  model?: Listing;
  owner: string;
  trouble: Signal<unknown>;
}) {
  if (!model || isKept(model) || isBusy(owner)) return null;
  if (loaded.value === model.fingerprint) {
    const words = t(
      "There is no room to keep the writer on this device, so the next visit downloads it again.",
    );
    return unkept.value ? <Notice>{words}</Notice> : null;
  }
  const smaller = model === chosen.value && smallest.value !== model ? smallest.value : undefined;
  return (
    <div class="notice download">
      <Icon name="download" />
      <div>
        <p>
          {t("The first time, this downloads its writer: {size}. After that it works offline.", {
            size: megabytes(model.bytes),
          })}
        </p>
        <div class="links">
          <button
            type="button"
            class="link"
            onClick={() => void attempt(trouble, () => run(owner, (job) => job.load(model)))}
          >
            {t("Download now")}
          </button>
          {smaller && (
            <button
              type="button"
              class="link"
              onClick={() => choose({ model: smaller.fingerprint })}
            >
              {t("Older phone? Use the small one: {size}", { size: megabytes(smaller.bytes) })}
            </button>
          )}
        </div>
      </div>
    </div>
  );
}

/** A form's button. While its job runs, the progress and Cancel stand in its place. */
export function Submit({
  owner,
  label,
  working,
}: {
  owner: string;
  label: string;
  working: string;
}) {
  const now = statusOf(owner);
  const stages = {
    working,
    waiting: t("Waiting for another task to end…"),
    downloading: t("Downloading the writer…"),
    loading: t("Waking the writer…"),
  };
  const percent = now?.share?.toLocaleString(locale.value, { style: "percent" });
  // One button serves both, so the focus stays. The second click of a double click is not a Cancel.
  function press(event: MouseEvent) {
    if (now || event.detail > 1) event.preventDefault();
    if (now && event.detail <= 1) cancel(owner);
  }
  return (
    <div class={now ? "submit busy" : "submit"}>
      <div class="progress">
        <div class="caption">
          <span role="status">{now && stages[now.stage]}</span>
          <span aria-hidden="true">{percent}</span>
        </div>
        {now && (
          <progress
            key={now.share === undefined}
            aria-label={stages[now.stage]}
            value={now.share}
          />
        )}
      </div>
      <button type={now ? "button" : "submit"} class={now ? undefined : "primary"} onClick={press}>
        {now ? t("Cancel") : label}
      </button>
    </div>
  );
}

interface Shown {
  label: string;
  text: string;
  placeholder: string;
  /** For a screen reader too, when it is there. */
  verdict?: string;
  growing?: boolean;
  /** It is not what the form asks for. */
  stale?: boolean;
  /** It stands under another result, which is the one to scroll to. */
  follows?: boolean;
  children?: ComponentChildren;
}

export function Result({
  label,
  text,
  placeholder,
  verdict,
  growing,
  stale,
  follows,
  children,
}: Shown) {
  const [card, box] = [useRef<HTMLElement>(null), useRef<HTMLTextAreaElement>(null)];
  useLayoutEffect(() => {
    function fit() {
      if (!box.current) return;
      box.current.style.height = "";
      box.current.style.height = `${String(box.current.scrollHeight)}px`;
      if (growing) box.current.scrollTop = box.current.scrollHeight;
    }
    fit();
    addEventListener("resize", fit);
    return () => removeEventListener("resize", fit);
  }, [box, text, placeholder, growing]);
  // Once for each result, and not at each change in the form that alters its verdict.
  useEffect(() => {
    if (!follows && (text || verdict)) card.current?.scrollIntoView({ block: "nearest" });
  }, [!text, !verdict]);
  return (
    <section ref={card} class={`card result ${growing ? "growing" : stale ? "stale" : ""}`}>
      <Field label={label}>
        {(wiring) => (
          <textarea
            {...wiring}
            ref={box}
            readOnly
            autocomplete="off"
            dir={text ? "auto" : undefined}
            value={text}
            placeholder={placeholder}
            aria-busy={growing}
          />
        )}
      </Field>
      <p class="verdict" role="status">
        {verdict}
      </p>
      {children}
    </section>
  );
}

export function CopyButton({ text, look }: { text: string; look?: string }) {
  const copied = useSignal<boolean | undefined>(undefined);
  async function press() {
    copied.value = await copy(text);
    setTimeout(() => (copied.value = undefined), 2500);
  }
  return (
    <button type="button" class={look} aria-live="polite" onClick={() => void press()}>
      {copied.value === undefined
        ? t("Copy")
        : copied.value
          ? t("Copied")
          : t("Select it and copy by hand")}
    </button>
  );
}
