// Makes and opens the page's links.

import { grouped } from "../shared/integers.js";
import { FROM_OPENER, LONGEST_LINK, linkTo, placeOf, unpacked, valuesOf } from "../viewer/link.js";
import { session } from "./session.js";

/** The window that opened the page answers within this time, if it is still there. */
const OPENER_MILLISECONDS = 20_000;

export async function makeLink(): Promise<string> {
  const { x, y, scale } = session.stillView;
  const link = await linkTo(location.origin + location.pathname, {
    ...(await session.call("writeOrigin")),
    x,
    y,
    scale,
  });
  if (link) return link;
  throw new Error(
    `This pattern does not fit in a link of ${grouped(BigInt(LONGEST_LINK))} characters. Save it to a file instead.`,
  );
}

/** An embedded viewer hands over a pattern that is too large for a link. */
function bytesFromOpener(): Promise<Uint8Array> {
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Error("The page that this pattern is on did not hand it over."));
    if (!opener) return fail();
    setTimeout(fail, OPENER_MILLISECONDS);
    addEventListener("message", ({ source, data }) => source === opener && data instanceof Uint8Array && resolve(data));
    opener.postMessage(FROM_OPENER, "*");
  });
}

export async function openLink(values: URLSearchParams): Promise<void> {
  const { generation, ...place } = placeOf(values);
  const pattern = values.get("pattern") ?? "";
  const bytes = pattern === FROM_OPENER ? await bytesFromOpener() : unpacked(pattern);
  await session.open({ source: { kind: "file", name: "Shared pattern", bytes } });
  session.move((view) => ({ ...view, ...place }));
  await session.call("goTo", generation);
}

/** Returns whether the address was a link. That then leaves it, so that a reload keeps what is done next. */
export async function openAddress(): Promise<boolean> {
  const values = valuesOf(location.href);
  if (!values) return false;
  history.replaceState(null, "", location.pathname + location.search);
  await openLink(values);
  return true;
}
