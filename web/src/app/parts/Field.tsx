/** Buttons, boxes and lists, each with its label. */

import type { Signal } from "@preact/signals";
import type { ComponentChildren, RefObject } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

/** A spell checker may send what is typed to its maker, and a form's history would store it. */
export const PRIVATE = {
  autocomplete: "off",
  // In small letters it would set the boolean property, for which "off" is true.
  autoCorrect: "off",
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
  autocapitalize?: "none";
}

export function TextBox({ value, placeholder, rows, autocapitalize, ...field }: Typed) {
  const onInput = (event: { currentTarget: { value: string } }) =>
    (value.value = event.currentTarget.value);
  // An empty box has no direction of its own, so its placeholder takes the page's.
  const shared = {
    ...PRIVATE,
    dir: value.value ? PRIVATE.dir : undefined,
    value: value.value,
    placeholder,
    autocapitalize,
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

export interface Pressed {
  label: string;
  look?: string;
  onClick: (event: MouseEvent) => unknown;
  "aria-disabled"?: boolean;
}

export const Button = ({ label, look, ...button }: Pressed) => (
  <button type="button" class={look} {...button}>
    {label}
  </button>
);

/** Opens the browser's chooser. It must be called from a press. */
export function chooseFile(onFile: (file: File) => unknown): void {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  input.onchange = () => input.files?.[0] && onFile(input.files[0]);
  // Safari drops the answer of one that isn't in the page.
  document.querySelector("body > input")?.remove();
  document.body.append(input);
  input.click();
}

/** A box of text to copy, as tall as that text. */
export function Output({ label, text, look }: { label: string; text: string; look?: string }) {
  const box = useRef<HTMLTextAreaElement>(null);
  useHeightOfText(box, text);
  return <textarea ref={box} class={look} aria-label={label} {...PRIVATE} readOnly value={text} />;
}

export function useHeightOfText(box: RefObject<HTMLTextAreaElement | null>, text: string): void {
  useLayoutEffect(() => {
    function fit() {
      if (!box.current) return;
      const { style, offsetHeight, clientHeight } = box.current;
      style.height = "0";
      style.height = `${String(box.current.scrollHeight + offsetHeight - clientHeight)}px`;
    }
    fit();
    addEventListener("resize", fit);
    return () => removeEventListener("resize", fit);
  }, [box, text]);
}
