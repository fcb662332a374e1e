// Reads a generation that the user has typed.

import { integer } from "../engine/macrolife.js";

/** People type thousands as they see them. */
export function parseGeneration(text: string): bigint {
  return integer(text.trim().replace(/(?<=\d)[,\s](?=\d{3}(?!\d))/g, ""));
}
