// Makes the work that the user has asked for.

import { type Options, Pattern, type RuleFile, type Universe } from "../engine/macrolife.js";
import { isRefusal, Refusal } from "../shared/channel.js";
import type { Opening, Source } from "../shared/protocol.js";
import { firstMoment } from "./timeline.js";
import { Work, type WorkOptions } from "./work.js";

/** A bounded grid lies around the origin, so a soup does too. */
function soup({ side, density, seed }: Source & { kind: "soup" }, options: Options): Pattern {
  const [first, length] = [-BigInt(side >> 1), BigInt(side)];
  return Pattern.soup({ left: first, top: first, width: length, height: length }, density, seed, options);
}

function read({ name, bytes }: Source & { kind: "file" }, options: Options): Pattern {
  try {
    return Pattern.read(bytes, options);
  } catch (error) {
    throw isRefusal(error) ? new Refusal(`${name}: ${error.message}`) : error;
  }
}

/** Whether it has a rule, and not just colours for one. */
function hasTransitions({ name, bytes }: RuleFile): boolean {
  return !/\.rule$/i.test(name) || /^\s*@(TABLE|TREE)\b/im.test(new TextDecoder().decode(bytes).replaceAll("\0", ""));
}

/** Later files come first. A rule takes the place of all files of its name, and colours only that of other colours. */
export function withRuleFiles(files: RuleFile[], added: RuleFile[]): RuleFile[] {
  const replaces = (file: RuleFile, old: RuleFile) =>
    file.name === old.name && (hasTransitions(file) || !hasTransitions(old));
  return added.reduce((all, file) => [...all.filter((old) => !replaces(file, old)), file], files);
}

/** The file of a universe's rule, which may have come within its pattern. */
export function ownRuleFiles({ ruleFile }: Universe): RuleFile[] {
  return ruleFile ? [ruleFile] : [];
}

/** A soup, and an empty field, are under the rule of `present`. */
export function workOf(
  { source, ruleFiles = [], bundled = [] }: Opening,
  inherited: WorkOptions,
  present?: Universe,
): Work {
  const usersFiles = withRuleFiles(inherited.ruleFiles, ruleFiles);
  const unshadowed = bundled.filter((file) =>
    usersFiles.every((own) => own.name !== file.name || !hasTransitions(own)),
  );
  const options = { ...inherited, ruleFiles: [...unshadowed, ...usersFiles] };
  const preferring = (files: RuleFile[]) => ({ ...options, ruleFiles: [...options.ruleFiles, ...files] });
  const underPresentRule = () => ({ ...preferring(present ? ownRuleFiles(present) : []), rule: present?.rule });
  const described = (pattern: Pattern, title: string) =>
    new Work(firstMoment(pattern), { title: pattern.name || title, comments: pattern.comments }, options);
  switch (source.kind) {
    case "file":
      return described(read(source, preferring(bundled)), source.name);
    case "name":
      return described(Pattern.named(source.name, options), source.name);
    case "soup":
      return described(soup(source, underPresentRule()), `Soup ${source.seed}`);
    case "empty":
      return described(new Pattern(underPresentRule()), "Untitled");
  }
}
