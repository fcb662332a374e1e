// Opens files and text as new works.

import type { RuleFile } from "../engine/macrolife.js";
import type { Source } from "../shared/protocol.js";
import { valuesOf } from "../viewer/link.js";
import { button, find, make } from "./dom.js";
import { openLink } from "./link.js";
import { attempt, dismiss, messageOf, tell } from "./messages.js";
import { canvas } from "./screen.js";
import { session } from "./session.js";

const RULE_FILE = /\.(rule|table|tree)$/i;
const ZIP_FILE = /\.zip$/i;
/** A file is held twice while it is read, beside its cells, in 4 GiB of addresses. */
const MOST_MEBIBYTES = 512;

const chooser = find(HTMLInputElement, "#files");
const archive = find(HTMLDialogElement, "#archive");
/** A pattern that could not be opened, and why. It waits for a rule file until anything else is opened or edited. */
let waiting: { source: Source; cause: string } | undefined;

export async function openSource(source: Source, ruleFiles: RuleFile[] = []): Promise<void> {
  try {
    await session.open({ source, ruleFiles });
  } catch (error) {
    waiting = { source, cause: messageOf(error) };
    throw error;
  }
}

async function contents(file: File): Promise<RuleFile> {
  if (file.size > MOST_MEBIBYTES * 2 ** 20) {
    throw new Error(`${file.name}: a browser can open up to ${MOST_MEBIBYTES} MiB; the macrolife command has no limit`);
  }
  return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
}

async function addRules(ruleFiles: RuleFile[]): Promise<void> {
  const names = await session.call("addRuleFiles", ruleFiles);
  const wasMissed = (name: string) => waiting?.cause.toLowerCase().includes(` ${name.toLowerCase()}.rule`);
  if (waiting && names.some(wasMissed)) return openSource(waiting.source);
  tell(`Added ${names.join(", ")}. Open a pattern that needs it, or change the rule to that name.`);
}

function offerEntries(entries: string[], open: (entry: string) => Promise<void>): void {
  const choose = (entry: string) => {
    archive.close();
    canvas.focus();
    attempt(() => open(entry));
  };
  const rows = entries.map((entry) =>
    make(
      "li",
      button(() => choose(entry), entry),
    ),
  );
  find(HTMLElement, "ul", archive).replaceChildren(...rows);
  dismiss();
  archive.showModal();
}

/** One pattern, any rule files, or both. */
export async function openFiles(files: File[]): Promise<void> {
  const [pattern, ...others] = files.filter(({ name }) => !RULE_FILE.test(name));
  if (others.length > 0) throw new Error("Open one pattern at a time, with any rule files that it needs.");
  const ruleFiles = await Promise.all(files.filter((file) => file !== pattern).map(contents));
  if (!pattern) return addRules(ruleFiles);
  tell(`Opening ${pattern.name}…`);
  const file = await contents(pattern);
  const open = (entry?: string) => openSource({ kind: "file", ...file, entry }, ruleFiles);
  const entries = ZIP_FILE.test(file.name) ? await session.call("namesInArchive", file.bytes) : [];
  if (entries.length > 1) offerEntries(entries, open);
  else await open();
}

export function sourceOfText(text: string): Source {
  return { kind: "file", name: "Pasted text", bytes: new TextEncoder().encode(text) };
}

/** A pattern, or a link to one. */
export function openText(text: string): Promise<void> {
  const link = valuesOf(text);
  return link ? openLink(link) : openSource(sourceOfText(text));
}

export function chooseFiles(): void {
  chooser.click();
}

export function connectOpening(): void {
  session.addEventListener("edit", () => {
    waiting = undefined;
  });
  chooser.addEventListener("change", () => {
    const files = [...(chooser.files ?? [])];
    chooser.value = "";
    if (files.length > 0) attempt(() => openFiles(files));
  });
}
