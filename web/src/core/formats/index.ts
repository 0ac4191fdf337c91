/** The story formats. Only the newest is written, and all are read. */

import { at } from "../sequences";
import type { Format } from "../story/format";
import { FORMAT as FORMAT_1 } from "./v1";
import { FORMAT as FORMAT_2 } from "./v2";
import { FORMAT as FORMAT_3 } from "./v3";

export const CURRENT = FORMAT_3;

export const formatOf = (version: number): Format =>
  at([FORMAT_1, FORMAT_2, FORMAT_3], version - 1);
