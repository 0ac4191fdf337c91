/** What gives a text away as a model's answer. A writer that meets it starts again. */

import data, { type Language } from "built/data.json";
import { at } from "../../sequences";

const BAD_START = new RegExp(`^(?:${data.remarks.BAD_START})`, "u");
const OTHER_SCRIPT = new RegExp(data.remarks.OTHER_SCRIPT, "u");

function matches(pattern: string, line: string, from: number): string[] {
  const expression = Object.assign(new RegExp(pattern, "gu"), { lastIndex: from });
  return Array.from(line.matchAll(expression), ([found]) => found.toLowerCase());
}

/**
 * In the line after its `given` characters, unless the topic calls for it. A stray into another
 * script or language counts as one.
 */
export function hasRemark(
  prompt: string,
  line: string,
  given: number,
  language: Language,
): boolean {
  const [before, after] = [line.slice(0, given), line.slice(given)];
  if (language.strays) {
    const allowed = before.toLowerCase();
    return matches(language.strays, line, given).some((found) => !allowed.includes(found));
  }
  const topic = /It is about (.*)/.exec(prompt)?.[1]?.toLowerCase() ?? "";
  return (
    (!given && BAD_START.test(line)) ||
    matches(data.remarks.REMARK, line, given).some(
      (found) => !topic.includes(at(found.split(" "), -1)),
    ) ||
    (!OTHER_SCRIPT.test(before) && OTHER_SCRIPT.test(after))
  );
}
