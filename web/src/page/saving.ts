// Files and the clipboard.

import { make } from "./dom.js";
import { mention, tell } from "./messages.js";
import { pictureAsPng } from "./screen.js";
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
  download(await pictureAsPng(), "png");
}

/** The text may come later, as Safari takes a write only in the moment of the user's gesture. */
export async function copyText(text: Promise<BlobPart>, what: string): Promise<void> {
  if (!navigator.clipboard) throw new Error("The browser allows copying only on a page that is served over HTTPS.");
  const blob = text.then((part) => new Blob([part], { type: "text/plain" }));
  // The cause of a failure to make the text comes first.
  await Promise.all([blob, navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })])]);
  mention(`Copied the ${what}.`);
}

export async function copyRle(): Promise<void> {
  const written = session.call("write", "rle");
  await copyText(
    written.then(({ bytes }) => bytes),
    "RLE",
  );
  const { notes } = await written;
  if (notes.length > 0) tell(["Copied the RLE.", ...notes].join("\n"));
}
