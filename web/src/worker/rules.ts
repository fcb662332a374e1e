// The user's rule files, and changing a pattern's rule.

import { type Options, Pattern, type RuleFile, type Universe } from "../engine/macrolife.js";
import { isRefusal, Refusal } from "../shared/channel.js";
import { freeing } from "./freeing.js";

const EXTENSION = /\.\w+$/;
/** A browser or a file manager adds these to the name of a second copy. No rule has them in its own. */
const SIGN_OF_COPY = /[\s()]/;

/** Without its zero bytes, UTF-16 is readable enough for the headings. */
function textOf({ bytes }: RuleFile): string {
  return new TextDecoder().decode(bytes).replaceAll("\0", "");
}

export function ruleNameOf({ name }: RuleFile): string {
  return name.replace(EXTENSION, "");
}

/** Whether it has a rule, and not just colours for one. */
function hasTransitions(file: RuleFile): boolean {
  return !/\.rule$/i.test(file.name) || /^\s*@(TABLE|TREE)\b/im.test(textOf(file));
}

/** Later files come first. A rule takes the place of all files of its name, and colours only that of other colours. */
function added(files: RuleFile[], file: RuleFile): RuleFile[] {
  const isReplaced = (old: RuleFile) => file.name === old.name && (hasTransitions(file) || !hasTransitions(old));
  return [...files.filter((old) => !isReplaced(old)), file];
}

function isKnown(rule: string, ruleFiles: RuleFile[]): boolean {
  try {
    new Pattern({ rule, ruleFiles }).free();
    return true;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return false;
  }
}

/**
 * A file goes by its own name, and by that of its `@RULE` line. But that line is often left over from the rule that the
 * file was made from, so it takes the place of a known rule only where the file's own name cannot be meant.
 */
export function underItsNames(file: RuleFile, known: RuleFile[]): RuleFile[] {
  const declared = /^\W*@RULE[ \t]+([^\s#]+)/im.exec(textOf(file))?.[1];
  if (!declared || declared === ruleNameOf(file)) return [file];
  const renamed = { ...file, name: `${declared.replace(/[/\\]/g, "_")}.rule` };
  if (SIGN_OF_COPY.test(file.name)) return [renamed];
  return isKnown(declared, known) ? [file] : [file, renamed];
}

export function withRuleFiles(files: RuleFile[], more: RuleFile[]): RuleFile[] {
  return more.flatMap((file) => underItsNames(file, [...files, ...more])).reduce(added, files);
}

/** It must be a whole rule, or give colours to one. */
export function checkRuleFile(file: RuleFile): void {
  if (hasTransitions(file)) {
    new Pattern({ rule: ruleNameOf(file), ruleFiles: [file] }).free();
  } else if (!/^\s*@COLOU?RS\b/im.test(textOf(file))) {
    throw new Refusal(`${file.name}: this is no rule, as it has no @TABLE, @TREE or @COLORS section`);
  }
}

/** The file of a universe's rule, which may have come within its pattern. */
export function ownRuleFiles({ ruleFile }: Universe): RuleFile[] {
  return ruleFile ? [ruleFile] : [];
}

/** As in Golly, states that the rule lacks become its last. That is returned too, if there were any. */
export function underRule(life: Universe, rule: string, options: Options): { changed: Pattern; lastState?: number } {
  return freeing((own) => {
    const cells = own(life.toPattern());
    try {
      return { changed: cells.withRule(rule, options) };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const lastState = own(new Pattern({ ...options, rule })).states - 1;
      const states = Uint8Array.from({ length: life.states }, (_, state) => Math.min(state, lastState));
      return { changed: own(cells.mapStates(states)).withRule(rule, options), lastState };
    }
  });
}
