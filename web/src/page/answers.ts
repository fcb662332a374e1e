// A verdict or a census as a list.

import type { Census, Identity, ObjectCount } from "../engine/macrolife.js";
import { grouped } from "../shared/integers.js";
import { make } from "./dom.js";

type Row = [term: string, value: bigint | string | undefined];

/** Rows with no value are left out. */
function listOf(rows: Row[]): HTMLElement {
  const list = make("dl");
  for (const [term, value] of rows) {
    const text = typeof value === "bigint" ? grouped(value) : value;
    if (text) list.append(make("dt", term), make("dd", text));
  }
  return list;
}

function nameOf({ name, apgcode, population }: ObjectCount): string {
  return name ?? apgcode ?? `an object of ${grouped(population)} cells`;
}

function lines(objects: ObjectCount[]): string {
  return objects.map((object) => `${grouped(object.count)} ${nameOf(object)}`).join("\n");
}

function figureRows(figures: NonNullable<Identity["figures"]>): Row[] {
  const [least, most] = [figures.minPopulation, figures.maxPopulation].map(grouped);
  return [
    ["Population", least === most ? least : `${least} to ${most}`],
    ["Heat", figures.heat.toFixed(2)],
    ["Volatility", figures.volatility?.toFixed(2)],
    ["Mod", figures.mod],
    ["Bounding box", `${grouped(figures.width)} × ${grouped(figures.height)}`],
    ["Symmetry", figures.symmetry],
  ];
}

export function identityList(verdict: Identity): HTMLElement {
  return listOf([
    ["Name", verdict.name],
    ["Kind", verdict.kind.replaceAll("_", " ")],
    ["Period", verdict.period],
    ["Speed", verdict.speed],
    ["Emits", lines(verdict.emits)],
    ["Leaves", lines(verdict.leaves)],
    ["Settles at", verdict.lifespan],
    ["Had settled by", verdict.settledBy],
    ["Final population", verdict.finalPopulation],
    ["Fate", verdict.fate?.replaceAll("_", " ")],
    ["Generations searched", verdict.searched],
    ["Growth, not proved", verdict.estimate?.growth],
    ...(verdict.figures ? figureRows(verdict.figures) : []),
    ["Apgcode", verdict.apgcode],
  ]);
}

export function censusList({ objects, unidentifiedCells }: Census): HTMLElement {
  const rows = objects.map((object): Row => [grouped(object.count), nameOf(object)]);
  if (unidentifiedCells > 0n) rows.push([grouped(unidentifiedCells), "cells in no periodic object"]);
  return rows.length > 0 ? listOf(rows) : make("p", "No cells are left.");
}
