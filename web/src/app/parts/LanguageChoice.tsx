/** The language of a text, among those that this site can write. */

import data from "built/data.json";
import { languages } from "../models";
import { t } from "../words";
import { Select } from "./Field";

export function LanguageChoice(choice: { value: string; onChange: (code: string) => void }) {
  const options = Object.entries(data.languages)
    .filter(([code]) => languages.value.includes(code))
    .map(([code, { native_name, rough }]): [string, string] => [
      code,
      rough ? t("{language} (rough)", { language: native_name }) : native_name,
    ]);
  if (options.length < 2) return null;
  const hint =
    data.languages[choice.value]?.rough &&
    t("The writer makes mistakes in this language. Read the text before you send it.");
  return <Select label={t("Language")} options={options} hint={hint} {...choice} />;
}
