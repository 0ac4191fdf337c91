/** Labelled controls. */

import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";
import { generatePassphrase, isEasilyGuessed } from "../../core/guessing";
import { t } from "../words";
import { Icon } from "./Icon";

/** A spell checker may send what is typed to its maker, and a form's history would store it. */
const PRIVATE = {
  autocomplete: "off",
  autocorrect: "off",
  spellcheck: false,
  dir: "auto",
} as const;

interface Labelled {
  label: string;
  hint?: string | false;
  /** Beside the label. */
  action?: ComponentChildren;
}

interface Wiring {
  id: string;
  "aria-describedby"?: string;
}

export function Field({
  label,
  hint,
  action,
  children,
}: Labelled & { children: (wiring: Wiring) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <div class="caption">
        <label for={id}>{label}</label>
        {action}
      </div>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} class="hint">
          {hint}
        </p>
      )}
    </div>
  );
}

interface Typed extends Labelled {
  value: Signal<string>;
  placeholder?: string;
  /** For several lines. */
  rows?: number;
}

export function TextBox({ value, placeholder, rows, ...field }: Typed) {
  const onInput = (event: { currentTarget: { value: string } }) =>
    (value.value = event.currentTarget.value);
  // An empty box has no direction of its own, so its placeholder takes the page's.
  const shared = {
    ...PRIVATE,
    dir: value.value ? PRIVATE.dir : undefined,
    value: value.value,
    placeholder,
    onInput,
  };
  return (
    <Field {...field}>
      {(wiring) =>
        rows ? <textarea {...wiring} {...shared} rows={rows} /> : <input {...wiring} {...shared} />
      }
    </Field>
  );
}

function isWeak(passphrase: string): boolean {
  try {
    return isEasilyGuessed(passphrase);
  } catch {
    return false; // It is empty.
  }
}

/**
 * Not a password box: a browser would offer to store that, and Chinese can't be typed in one.
 * A `fresh` passphrase is being chosen, not recalled.
 */
export function Passphrase({
  value,
  hint,
  fresh,
}: {
  value: Signal<string>;
  hint?: string | false;
  fresh?: boolean;
}) {
  const shown = useSignal(false);
  const suggest = () => {
    value.value = generatePassphrase();
    shown.value = true;
  };
  const weak = fresh && isWeak(value.value);
  return (
    <Field
      label={t("Passphrase")}
      hint={weak ? t("This is easy to guess. Several random words are safer.") : hint}
      action={
        fresh && (
          <button type="button" class="link" onClick={suggest}>
            {t("Suggest one")}
          </button>
        )
      }
    >
      {(wiring) => (
        <div class="with-button">
          <input
            {...wiring}
            {...PRIVATE}
            dir={undefined}
            autocapitalize="none"
            class={shown.value ? undefined : "masked"}
            value={value.value}
            onInput={(event) => (value.value = event.currentTarget.value)}
          />
          <button
            type="button"
            class="round"
            aria-label={t("Show")}
            aria-pressed={shown.value}
            onClick={() => (shown.value = !shown.value)}
          >
            <Icon name="eye" />
          </button>
        </div>
      )}
    </Field>
  );
}

interface Chosen extends Labelled {
  value: string;
  options: [value: string, label: string][];
  onChange: (value: string) => void;
}

export function Select({ value, options, onChange, ...field }: Chosen) {
  return (
    <Field {...field}>
      {(wiring) => (
        <select {...wiring} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
          {options.map(([key, label]) => (
            <option key={key} value={key}>
              {label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Chips({ label, value, options, onChange }: Chosen) {
  const name = useId();
  return (
    <fieldset class="field">
      <legend>{label}</legend>
      <div class="chips">
        {options.map(([key, text]) => (
          <label key={key}>
            <input
              type="radio"
              name={name}
              checked={key === value}
              onChange={() => onChange(key)}
            />
            <span>{text}</span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}

export function FileButton({
  label,
  look,
  onFile,
}: {
  label: string;
  look?: string;
  onFile: (file: File) => void;
}) {
  const input = useRef<HTMLInputElement>(null);
  function take({ currentTarget }: { currentTarget: HTMLInputElement }) {
    const file = currentTarget.files?.[0];
    if (file) onFile(file);
    currentTarget.value = ""; // So that the same file can be chosen again.
  }
  return (
    <>
      <button type="button" class={look} onClick={() => input.current?.click()}>
        {label}
      </button>
      <input ref={input} type="file" hidden onChange={take} />
    </>
  );
}

export function Form({
  look,
  onSubmit,
  children,
}: {
  look?: string;
  onSubmit: () => unknown;
  children: ComponentChildren;
}) {
  function submit(event: Event) {
    event.preventDefault();
    onSubmit();
  }
  return (
    <form class={look} onSubmit={submit}>
      {children}
    </form>
  );
}
