/** The story formats, the newest first. Only that one is written, and all are read. */

import { FORMAT as FORMAT_1 } from "./v1";
import { FORMAT as FORMAT_2 } from "./v2";

export const FORMATS = [FORMAT_2, FORMAT_1];
export const CURRENT = FORMAT_2;
