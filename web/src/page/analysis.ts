// The panel of questions about the pattern.

import type { Rect } from "../engine/macrolife.js";
import { grouped } from "../shared/integers.js";
import type { Sample } from "../shared/protocol.js";
import { censusList, identityList } from "./answers.js";
import { buttonFor, field, find, make, onSubmit } from "./dom.js";
import { Inquiry } from "./inquiry.js";
import { messageOf } from "./messages.js";
import { plot } from "./plot.js";
import { canvas } from "./screen.js";
import { session } from "./session.js";

/** A plot goes up to the present, or this far ahead of a pattern that is younger. */
const LEAST_PLOTTED = 1000n;
/** A question is put again when the edits have paused for this long. */
const EDITING_MILLISECONDS = 300;

const panel = find(HTMLElement, "#analysis");
const caption = find(HTMLElement, "#caption");
const answer = find(HTMLElement, "#answer");
const plotForm = find(HTMLFormElement, "#plot-form");
const inquiry = new Inquiry();
/** Stands for the question that is on show. */
let asked = Symbol();
let timer: number | undefined;
let isWorkNew = false;
/** The selection that the answer on show is about. */
let subject: Rect | undefined;

async function identify(): Promise<string> {
  const { copy, verdict } = await inquiry.identify(subject);
  answer.replaceChildren(identityList(verdict));
  if (verdict.kind === "undecided") return "No kind could be proved in the time.";
  return `Proved on the exact cells of ${subject ? "the selection alone, at " : ""}generation ${grouped(copy.generation)}.`;
}

async function census(): Promise<string> {
  const found = await inquiry.ask(session.call("copy", subject), (asker, { bytes }) => asker.call("census", bytes));
  answer.replaceChildren(censusList(found));
  const generation = grouped(found.generation);
  const it = subject ? "The selection alone" : "It";
  return found.hasSettled
    ? `${it} has settled by generation ${generation}, and leaves:`
    : `${it} was not seen to settle. At generation ${generation} it has:`;
}

async function population(): Promise<string> {
  const [until, isLogarithmic] = [field(plotForm, "until").value, field(plotForm, "logarithmic").checked];
  const samples: Sample[] = [];
  const question = asked;
  let isDrawingDue = false;
  const draw = () => {
    isDrawingDue = false;
    if (asked === question) answer.replaceChildren(...plot(samples, isLogarithmic));
  };
  const take = (sample: Sample) => {
    samples.push(sample);
    if (!isDrawingDue) requestAnimationFrame(draw);
    isDrawingDue = true;
  };
  await inquiry.ask(
    session.call("copyEdits"),
    (asker, edits) => asker.call("series", edits, until, isLogarithmic),
    take,
  );
  draw();
  const last = samples.at(-1);
  if (!last || last.countedTo === last.generation) return "Every generation is counted, with the edits replayed.";
  return `Sampled after generation ${grouped(last.countedTo)}, so later peaks may be missed. The edits are replayed.`;
}

async function comments(): Promise<string> {
  answer.replaceChildren(make("pre", session.about.comments.join("\n")));
  return session.about.comments.length > 0 ? "What its file says:" : "Its file has no comments.";
}

const QUESTIONS = { identify, census, population, comments };
type Question = keyof typeof QUESTIONS;
let current: Question = "identify";

/** Ends the question on show, and takes its answer away. */
function withdraw(): void {
  inquiry.end();
  clearTimeout(timer);
  asked = Symbol();
  answer.replaceChildren();
  caption.className = "quiet";
  caption.textContent = "Working…";
}

async function ask(question: Question): Promise<void> {
  withdraw();
  current = question;
  subject = session.outlines.selection;
  for (const button of panel.querySelectorAll<HTMLElement>("[data-question]")) {
    button.ariaPressed = String(button.dataset.question === question);
  }
  plotForm.hidden = question !== "population";
  try {
    caption.textContent = await QUESTIONS[question]();
  } catch (error) {
    caption.className = "error";
    caption.textContent = messageOf(error);
  }
}

function askAfresh(question: Question): void {
  const generation = session.status?.generation ?? 0n;
  field(plotForm, "until").value = String(generation < LEAST_PLOTTED ? generation + LEAST_PLOTTED : generation);
  ask(question);
}

export function isAnalysisOpen(): boolean {
  return !panel.hidden;
}

export function toggleAnalysis(): void {
  panel.hidden = !panel.hidden;
  buttonFor("analyse").ariaExpanded = String(!panel.hidden);
  document.body.classList.toggle("with-panel", !panel.hidden);
  (panel.hidden ? canvas : panel).focus();
  if (panel.hidden) withdraw();
  else askAfresh(current);
}

function askAgainSoon(): void {
  withdraw();
  if (!panel.hidden) timer = setTimeout(() => ask(current), EDITING_MILLISECONDS);
}

export function connectAnalysis(): void {
  for (const question of Object.keys(QUESTIONS) as Question[]) {
    find(HTMLElement, `[data-question=${question}]`).addEventListener("click", () => askAfresh(question));
  }
  onSubmit(plotForm, () => ask("population"));
  session.addEventListener("work", () => {
    isWorkNew = true;
  });
  session.addEventListener("edit", () => {
    if (!panel.hidden && isWorkNew) askAfresh(current);
    else askAgainSoon();
    isWorkNew = false;
  });
  session.addEventListener("outlines", () => {
    if (session.outlines.selection !== subject && (current === "identify" || current === "census")) askAgainSoon();
  });
}
