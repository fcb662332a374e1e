// Files and the clipboard.

import { make } from "./dom.js";
import { mention, tell } from "./messages.js";
import { screen } from "./screen.js";
import { session } from "./session.js";

const EXTENSIONS = { rle: "rle", macrocell: "mc" };
const LONGEST_NAME = 60;
/** The browser has started on a download by then. */
const DOWNLOAD_MILLISECONDS = 60_000;

function download(contents: Blob, extension: string): void {
  const words = session.about.title.replace(/(\.[a-z]{1,5})+$/i, "").match(/[\p{L}\p{N}]+/gu) ?? ["pattern"];
  const link = make("a");
  link.download = `${words.join("-").slice(0, LONGEST_NAME)}.${extension}`;
  link.href = URL.createObjectURL(contents);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MILLISECONDS);
}

export async function savePattern(format: keyof typeof EXTENSIONS): Promise<void> {
  const { bytes, notes } = await session.call("write", format);
  download(new Blob([bytes]), EXTENSIONS[format]);
  tell(notes.join("\n"));
}

export async function savePicture(): Promise<void> {
  download(await screen.png(), "png");
}

/** The text may come later, as Safari takes a write only in the moment of the user's gesture. */
export async function copyText(text: Promise<BlobPart>, what: string): Promise<void> {
  if (!navigator.clipboard) throw new Error("The browser allows copying only on a page that is served over HTTPS.");
  const blob = text.then((part) => new Blob([part], { type: "text/plain" }));
  // The cause of a failure to make the text comes first.
  await Promise.all([blob, navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })])]);
  mention(`Copied the ${what}.`);
}

/** The selection, or else the whole pattern. */
export async function copyCells(): Promise<void> {
  const whole = async () => ({ ...(await session.call("write", "rle")), format: "rle" });
  const written = session.outlines.selection ? session.call("writeSelection") : whole();
  await copyText(
    written.then(({ bytes }) => bytes),
    "RLE",
  );
  const { notes, format } = await written;
  if (format !== "rle") tell("Copied the cells as macrocell, as they are too many for RLE. Golly pastes that too.");
  else if (notes.length > 0) tell(["Copied the RLE.", ...notes].join("\n"));
}

/** The cells are cleared only once the clipboard has them. */
export async function cutCells(): Promise<void> {
  session.call("stop");
  await copyCells();
  await session.call("build", "clear");
}
