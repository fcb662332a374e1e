// Links that hold a pattern, its generation and the view. All of it is after the #, which no server sees.
//
// The pattern is as it was last edited, and the generation is reached by running it. Later versions must go on
// reading these keys.

import { clampedScale } from "../shared/view.js";

/** Chat programs and forums begin to cut links at about this length. */
export const LONGEST_LINK = 8000;
/** Text that is longer than this never packs into a link. */
const LONGEST_TEXT = 1 << 20;
/** In place of a pattern, it says that the window which opened the page has one, and sends it when it hears this word. */
export const FROM_OPENER = "macrolife-opener";

export interface Shared {
  bytes: Uint8Array<ArrayBuffer>;
  generation: bigint;
  x: bigint;
  y: bigint;
  scale: number;
}

async function packed(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const stream = new Blob([bytes]).stream().pipeThrough(new CompressionStream("gzip"));
  const gzip = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(gzip, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function damaged(cause: string): Error {
  return new Error(`The link is damaged: ${cause}`);
}

/** The library unpacks the gzip. */
export function unpacked(text: string): Uint8Array<ArrayBuffer> {
  try {
    return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (symbol) => symbol.charCodeAt(0));
  } catch {
    throw damaged("its pattern has been cut short or changed");
  }
}

export function linkWith(page: string, { generation, x, y, scale }: Shared, pattern: string): string {
  const values = { generation: `${generation}`, x: `${x}`, y: `${y}`, scale: `${scale}`, pattern };
  return `${page}#${new URLSearchParams(values)}`;
}

/** Nothing, if the pattern does not fit. */
export async function linkTo(page: string, shared: Shared): Promise<string | undefined> {
  if (shared.bytes.length > LONGEST_TEXT) return undefined;
  const link = linkWith(page, shared, await packed(shared.bytes));
  return link.length > LONGEST_LINK ? undefined : link;
}

/** What a link to any copy of the page says, if the text is one. */
export function valuesOf(text: string): URLSearchParams | undefined {
  const values = new URLSearchParams(/^\S*?#(\S*)$/.exec(text.trim())?.[1]);
  return values.has("generation") ? values : undefined;
}

export function placeOf(values: URLSearchParams): Omit<Shared, "bytes"> {
  const whole = (key: string) => {
    const text = values.get(key) ?? "";
    if (!/^-?\d+$/.test(text)) throw damaged(`its ${key} is no whole number`);
    return BigInt(text);
  };
  return { generation: whole("generation"), x: whole("x"), y: whole("y"), scale: clampedScale(Number(whole("scale"))) };
}
