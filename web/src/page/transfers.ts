// What is pasted or dropped on the page.

import { valuesOf } from "../viewer/link.js";
import { askForText } from "./dialogs.js";
import { hasOpenDialog, isTyping } from "./dom.js";
import { attempt } from "./messages.js";
import { openFiles, openText, sourceOfText } from "./opening.js";
import { float } from "./pasting.js";
import { pointedCell } from "./pointer.js";

/** One line with no sign of RLE, an apgcode or JSON. It may be a row of a board, but is far more likely a number or a word. */
const STRAY_TEXT = /^[^\n\r$!_[]*$/;
const LONGEST_QUOTE = 40;

function refuseStray(text: string): void {
  if (!STRAY_TEXT.test(text.trim()) || valuesOf(text)) return;
  const quote = text.trim().slice(0, LONGEST_QUOTE);
  throw new Error(`“${quote}” does not look like a pattern. If it is a row of cells, use File ▸ Paste text…`);
}

function pasteText(text: string): Promise<void> {
  refuseStray(text);
  return valuesOf(text) ? openText(text) : float(sourceOfText(text), pointedCell());
}

function dropText(text: string): Promise<void> {
  refuseStray(text);
  return openText(text);
}

/** A spreadsheet sends a picture of its cells with their text. */
function take(transfer: DataTransfer | null, takeText: (text: string) => Promise<void>): void {
  const files = [...(transfer?.files ?? [])];
  const text = transfer?.getData("text/plain");
  const isPicture = ({ type }: File) => /^image\/(png|jpeg|tiff|bmp|gif)$/.test(type);
  if (text && files.every(isPicture)) attempt(() => takeText(text));
  else if (files.length > 0) attempt(() => openFiles(files));
}

/** For a button. Where the browser does not let the page read the clipboard, the user pastes into a form. */
export async function pasteFromClipboard(): Promise<void> {
  const text = await navigator.clipboard?.readText().catch(() => undefined);
  if (text) await pasteText(text);
  else askForText();
}

export function connectTransfers(): void {
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (isTyping(event.target) && event.dataTransfer?.files.length === 0) return;
    event.preventDefault();
    take(event.dataTransfer, dropText);
  });
  document.addEventListener("paste", (event) => {
    if (!isTyping(event.target) && !hasOpenDialog()) take(event.clipboardData, pasteText);
  });
}
