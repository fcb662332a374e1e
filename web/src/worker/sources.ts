// Makes the work or the piece that the user has asked for.

import { type Options, Pattern, type Universe } from "../engine/macrolife.js";
import { isRefusal, Refusal } from "../shared/channel.js";
import type { Opening, Source } from "../shared/protocol.js";
import { freeing } from "./freeing.js";
import { Piece } from "./piece.js";
import { ownRuleFiles, withRuleFiles } from "./rules.js";
import { firstMoment } from "./timeline.js";
import { Work, type WorkOptions } from "./work.js";

/** A bounded grid lies around the origin, so a soup does too. */
function soup({ side, density, seed }: Source & { kind: "soup" }, options: Options): Pattern {
  const [first, length] = [-BigInt(side >> 1), BigInt(side)];
  return Pattern.soup({ left: first, top: first, width: length, height: length }, density, seed, options);
}

function read({ name, bytes, entry }: Source & { kind: "file" }, options: Options): Pattern {
  try {
    return entry === undefined ? Pattern.read(bytes, options) : Pattern.readInArchive(bytes, entry, options);
  } catch (error) {
    throw isRefusal(error) ? new Refusal(`${name}: ${error.message}`) : error;
  }
}

/** With the file of a universe's rule first. */
function optionsWithin(life: Universe | undefined, options: WorkOptions): WorkOptions {
  return { ...options, ruleFiles: [...options.ruleFiles, ...(life ? ownRuleFiles(life) : [])] };
}

/** A soup, and an empty field, are under the rule of `present`. */
function patternOf(source: Source, options: WorkOptions, present?: Universe): [Pattern, title: string] {
  const underPresentRule = () => ({ ...optionsWithin(present, options), rule: present?.rule });
  switch (source.kind) {
    case "file":
      return [read(source, options), source.entry ?? source.name];
    case "name":
      return [Pattern.named(source.name, options), source.name];
    case "soup":
      return [soup(source, underPresentRule()), `Soup ${source.seed}`];
    case "empty":
      return [new Pattern(underPresentRule()), "Untitled"];
  }
}

export function workOf({ source, ruleFiles = [] }: Opening, inherited: WorkOptions, present?: Universe): Work {
  const options = { ...inherited, ruleFiles: withRuleFiles(inherited.ruleFiles, ruleFiles) };
  const [pattern, title] = patternOf(source, options, present);
  return new Work(firstMoment(pattern), { title: pattern.name || title, comments: pattern.comments }, options);
}

function withoutGrid(rule: string): string {
  return rule.replace(/:.*/, "");
}

/** A piece under a universe's rule, with what the user should know of it. Nothing, if that rule lacks its states. */
export function pieceOf(source: Source, options: WorkOptions, life: Universe): [Piece, notes: string[]] | undefined {
  return freeing((own) => {
    const [pattern] = patternOf(source, optionsWithin(life, options));
    const { rule, notes } = own(pattern);
    let cells: Pattern;
    try {
      cells = own(life.adopt(pattern));
    } catch (error) {
      if (isRefusal(error) && error.kind === "invalid") return undefined;
      throw error;
    }
    if (!cells.bounds) throw new Refusal("That pattern has no cells.");
    const isAtHome =
      withoutGrid(rule) === cells.rule || (rule === "B3/S23" && /^Life(History|Super)$/.test(cells.rule));
    const ruleNotes = isAtHome ? [] : [`Its own rule is ${rule}. Here it runs under ${life.rule}.`];
    return [new Piece(cells, cells.bounds), [...notes, ...ruleNotes]];
  });
}
