// Makes the pattern that the user has asked for.

import { type Options, Pattern } from "../engine/macrolife.js";
import { isRefusal, Refusal } from "../shared/channel.js";
import type { Source } from "../shared/protocol.js";
import { firstMoment, type Moment } from "./timeline.js";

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

export function momentOf(source: Source, options: Options, currentRule?: string): Moment {
  const described = (pattern: Pattern, title: string) =>
    firstMoment(pattern, { title: pattern.name || title, comments: pattern.comments });
  switch (source.kind) {
    case "file":
      return described(read(source, options), source.name);
    case "name":
      return described(Pattern.named(source.name, options), source.name);
    case "soup":
      return described(soup(source, { ...options, rule: currentRule }), `Soup ${source.seed}`);
    case "empty":
      return described(new Pattern({ ...options, rule: currentRule }), "Untitled");
  }
}
