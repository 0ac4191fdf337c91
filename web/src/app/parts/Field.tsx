/** Labelled controls. */

import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";

/** A spell checker may send what is typed to its maker, and a form's history would store it. */
export const PRIVATE = {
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
