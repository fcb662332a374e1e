// Links that hold a pattern, its generation and the view. All of it is after the #, which no server sees.
//
// The pattern is as it was last edited, and the generation is reached by running it. Later versions must go on
// reading these keys.

import { grouped } from "../shared/integers.js";
import { clampedScale } from "../shared/view.js";
import { messageOf } from "./messages.js";
import { session } from "./session.js";

/** Chat programs and forums begin to cut links at about this length. */
const LONGEST_LINK = 8000;
/** Text that is longer than this never packs into a link. */
const LONGEST_TEXT = 1 << 20;

async function packed(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const stream = new Blob([bytes]).stream().pipeThrough(new CompressionStream("gzip"));
  const gzip = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(gzip, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** The library unpacks the gzip. */
function bytesOf(text: string): Uint8Array {
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (symbol) => symbol.charCodeAt(0));
}

export async function makeLink(): Promise<string> {
  const { x, y, scale } = session.stillView;
  const { bytes, generation } = await session.call("writeOrigin");
  const tooLarge = new Error(
    `This pattern does not fit in a link of ${grouped(BigInt(LONGEST_LINK))} characters. Save it to a file instead.`,
  );
  if (bytes.length > LONGEST_TEXT) throw tooLarge;
  const values = { generation: `${generation}`, x: `${x}`, y: `${y}`, scale: `${scale}`, pattern: await packed(bytes) };
  const link = `${location.origin}${location.pathname}#${new URLSearchParams(values)}`;
  if (link.length > LONGEST_LINK) throw tooLarge;
  return link;
}

function readLink(values: URLSearchParams): {
  bytes: Uint8Array;
  generation: bigint;
  x: bigint;
  y: bigint;
  scale: number;
} {
  const whole = (key: string) => {
    const text = values.get(key) ?? "";
    if (!/^-?\d+$/.test(text)) throw new Error(`its ${key} is no whole number`);
    return BigInt(text);
  };
  try {
    const place = { x: whole("x"), y: whole("y"), scale: clampedScale(Number(whole("scale"))) };
    return { bytes: bytesOf(values.get("pattern") ?? ""), generation: whole("generation"), ...place };
  } catch (error) {
    throw new Error(`The link is damaged: ${messageOf(error)}`);
  }
}

export function isLinked(): boolean {
  return new URLSearchParams(location.hash.slice(1)).has("generation");
}

/** The link then leaves the address, so that a reload keeps what is done next. */
export async function openLink(): Promise<void> {
  const values = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", location.pathname + location.search);
  const { bytes, generation, ...place } = readLink(values);
  await session.open({ source: { kind: "file", name: "Shared pattern", bytes } });
  session.move((view) => ({ ...view, ...place }));
  await session.call("goTo", generation);
}
