// Opens files that are chosen or dropped, and text that is pasted.

import type { RuleFile } from "../engine/macrolife.js";
import type { Source } from "../shared/protocol.js";
import { find, hasOpenDialog, isTyping } from "./dom.js";
import { attempt, messageOf, tell } from "./messages.js";
import { session } from "./session.js";

const RULE_FILE = /\.(rule|table|tree)$/i;
/** A file is held twice while it is read, beside its cells, in 4 GiB of addresses. */
const MOST_MEBIBYTES = 512;

const chooser = find(HTMLInputElement, "#files");
/** A pattern that could not be opened, and why. It waits for a rule file until anything else is opened or edited. */
let waiting: { source: Source; cause: string } | undefined;

async function open(source: Source, ruleFiles: RuleFile[] = []): Promise<void> {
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
  await session.call("addRuleFiles", ruleFiles);
  const names = ruleFiles.map(({ name }) => name.replace(RULE_FILE, ""));
  const wasMissed = (name: string) => waiting?.cause.toLowerCase().includes(` ${name.toLowerCase()}.rule`);
  if (waiting && names.some(wasMissed)) return open(waiting.source);
  tell(`Added ${names.join(", ")}. Open a pattern that needs it, or change the rule to that name.`);
}

/** One pattern, any rule files, or both. */
export async function openFiles(files: File[]): Promise<void> {
  const [pattern, ...others] = files.filter(({ name }) => !RULE_FILE.test(name));
  if (others.length > 0) throw new Error("Open one pattern at a time, with any rule files that it needs.");
  const ruleFiles = await Promise.all(files.filter((file) => file !== pattern).map(contents));
  if (!pattern) return addRules(ruleFiles);
  tell(`Opening ${pattern.name}…`);
  await open({ kind: "file", ...(await contents(pattern)) }, ruleFiles);
}

export function openText(text: string): Promise<void> {
  return open({ kind: "file", name: "Pasted text", bytes: new TextEncoder().encode(text) });
}

export function chooseFiles(): void {
  chooser.click();
}

function openTransfer(transfer: DataTransfer | null): void {
  const files = [...(transfer?.files ?? [])];
  const text = transfer?.getData("text/plain");
  if (files.length > 0) attempt(() => openFiles(files));
  else if (text) attempt(() => openText(text));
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
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (isTyping(event.target) && event.dataTransfer?.files.length === 0) return;
    event.preventDefault();
    openTransfer(event.dataTransfer);
  });
  document.addEventListener("paste", (event) => {
    if (!isTyping(event.target) && !hasOpenDialog()) openTransfer(event.clipboardData);
  });
}
