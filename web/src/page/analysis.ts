// The panel of questions about the pattern.

import { grouped } from "../shared/integers.js";
import type { Sample } from "../shared/protocol.js";
import { censusList, identityList } from "./answers.js";
import { buttonFor, field, find, make, onSubmit } from "./dom.js";
import { Inquiry } from "./inquiry.js";
import { messageOf } from "./messages.js";
import { plot } from "./plot.js";
import { session } from "./session.js";

/** A plot goes up to the present, or this far ahead of a pattern that is younger. */
const LEAST_PLOTTED = 1000n;
/** The command takes 5 seconds, at over twice the speed. */
const IDENTIFYING_MILLISECONDS = 12_000;

const panel = find(HTMLElement, "#analysis");
const caption = find(HTMLElement, "#caption");
const answer = find(HTMLElement, "#answer");
const plotForm = find(HTMLFormElement, "#plot-form");
const inquiry = new Inquiry();
/** Stands for the question that is on show. */
let asked = Symbol();

async function identify(): Promise<string> {
  const verdict = await inquiry.ask(session.call("write", "macrocell"), (asker) =>
    asker.call("identify", IDENTIFYING_MILLISECONDS),
  );
  answer.replaceChildren(identityList(verdict));
  return verdict.kind === "undecided" ? "No kind could be proved in the time." : "Proved on the exact cells.";
}

async function census(): Promise<string> {
  const found = await inquiry.ask(session.call("write", "macrocell"), (asker) => asker.call("census"));
  answer.replaceChildren(censusList(found));
  const generation = grouped(found.generation);
  return found.hasSettled
    ? `It has settled by generation ${generation}, and leaves:`
    : `It was not seen to settle. At generation ${generation} it has:`;
}

async function population(): Promise<string> {
  const [until, isLogarithmic] = [field(plotForm, "until").value, field(plotForm, "logarithmic").checked];
  const samples: Sample[] = [];
  const question = asked;
  let isDrawingDue = false;
  const draw = () => {
    isDrawingDue = false;
    if (asked === question) answer.replaceChildren(plot(samples, isLogarithmic));
  };
  const take = (sample: Sample) => {
    samples.push(sample);
    if (!isDrawingDue) requestAnimationFrame(draw);
    isDrawingDue = true;
  };
  await inquiry.ask(session.call("writeOrigin"), (asker) => asker.call("series", until, isLogarithmic), take);
  draw();
  return "The population since the pattern was opened or last edited.";
}

async function comments(): Promise<string> {
  answer.replaceChildren(make("pre", session.about.comments.join("\n")));
  return session.about.comments.length > 0 ? "What its file says:" : "Its file has no comments.";
}

const QUESTIONS = { identify, census, population, comments };
type Question = keyof typeof QUESTIONS;
let current: Question = "identify";

async function ask(question: Question): Promise<void> {
  inquiry.end();
  asked = Symbol();
  current = question;
  for (const button of panel.querySelectorAll<HTMLElement>("[data-question]")) {
    button.ariaPressed = String(button.dataset.question === question);
  }
  plotForm.hidden = question !== "population";
  answer.replaceChildren();
  caption.className = "quiet";
  caption.textContent = "Working…";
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

export function toggleAnalysis(): void {
  panel.hidden = !panel.hidden;
  buttonFor("analyse").ariaExpanded = String(!panel.hidden);
  if (panel.hidden) inquiry.end();
  else askAfresh(current);
}

export function connectAnalysis(): void {
  for (const question of Object.keys(QUESTIONS) as Question[]) {
    find(HTMLElement, `[data-question=${question}]`).addEventListener("click", () => askAfresh(question));
  }
  onSubmit(plotForm, () => ask("population"));
  session.addEventListener("about", () => {
    if (!panel.hidden) session.addEventListener("frame", () => askAfresh(current), { once: true });
  });
}
