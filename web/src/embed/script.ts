// The commonest commands of LifeViewer's scripts, which stand between [[ and ]] in a pattern's comments.

export interface Label {
  x: number;
  y: number;
  /** The pixels in a cell's side at which its text has the usual size. */
  zoom: number;
  text: string;
}

export interface Script {
  autostart?: boolean;
  /** The pixels in a cell's side. */
  zoom?: number;
  /** The cells from the middle of the pattern to that of the view. */
  x?: number;
  y?: number;
  /** The steps in a second, and the generations in each. */
  gps?: number;
  step?: bigint;
  /** Generations, counted from the first. */
  stop?: bigint;
  loop?: bigint;
  labels: Label[];
}

/** Text in quotes, or a word. */
const TOKEN = /"(?:[^"\\]|\\.)*"|\[\[|\]\]|[^\s"\]]+/g;
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)$/;

/** The tokens within all the brackets. A quotation mark in the prose around them starts no text. */
function tokensOf(comments: string): string[] {
  const blocks = comments.matchAll(/\[\[((?:"(?:[^"\\]|\\.)*"|[^"])*?)\]\]/g);
  return [...blocks].flatMap(([, block = ""]) => block.match(TOKEN) ?? []);
}

function numberOf(token = ""): number | undefined {
  return NUMBER.test(token) && Number.isFinite(Number(token)) ? Number(token) : undefined;
}

function countOf(token = ""): bigint | undefined {
  return /^0*[1-9]\d*$/.test(token) ? BigInt(token) : undefined;
}

/** A zoom of -4 is four cells to a pixel. */
function zoomOf(token?: string): number | undefined {
  const zoom = numberOf(token);
  if (!zoom) return undefined;
  return zoom < 0 ? -1 / zoom : zoom;
}

function labelOf([across, down, size, ...rest]: string[]): Label | undefined {
  const [x, y, zoom] = [numberOf(across), numberOf(down), zoomOf(size)];
  const quoted = rest[0]?.toUpperCase() === "FIXED" ? rest[1] : rest[0];
  if (x === undefined || y === undefined || zoom === undefined || !quoted?.startsWith('"')) return undefined;
  const text = quoted.slice(1, -1).replace(/\\(.)/g, (_, symbol) => (symbol === "n" ? "\n" : symbol));
  return { x, y, zoom, text };
}

/** The commands that a waypoint has for itself, in a tour that this viewer does not make. */
function readCamera(script: Script, command: string, value: string | undefined): void {
  const number = numberOf(value);
  if (command === "ZOOM" || command === "Z") script.zoom = zoomOf(value) ?? script.zoom;
  else if (command === "X") script.x = number ?? script.x;
  else if (command === "Y") script.y = number ?? script.y;
  else if (command === "GPS" && number !== undefined && number > 0) script.gps = number;
  else if (command === "STEP") script.step = countOf(value) ?? script.step;
}

/** Later commands win, and so do those of `own`, which has no brackets. All that it does not know is passed over. */
export function scriptOf(comments: string[], own: string): Script {
  const script: Script = { labels: [] };
  for (const tokens of [tokensOf(comments.join("\n")), own.match(TOKEN) ?? []]) {
    let isInTour = false;
    for (const [at, token] of tokens.entries()) {
      const [command, value] = [token.toUpperCase(), tokens[at + 1]];
      const label = command === "LABEL" && labelOf(tokens.slice(at + 1, at + 6));
      if (label) script.labels.push(label);
      else if (command === "AUTOSTART") script.autostart = value?.toUpperCase() !== "OFF";
      else if (command === "STOP") script.stop = countOf(value);
      else if (command === "LOOP") script.loop = countOf(value);
      else if (command === "POI" || (["T", "PAUSE"].includes(command) && numberOf(value))) isInTour = true;
      else if (!isInTour) readCamera(script, command, value);
    }
  }
  return script;
}
