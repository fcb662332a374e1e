// The few workers that all the viewers of a document share, and the one download of the engine.

import { Channel } from "../shared/channel.js";
import type { Runs } from "./worker.js";

/** `web/bundle.js` puts in the text of the worker's script. A browser starts no worker from another origin's file. */
declare const WORKER_SCRIPT: string;

/** One core is left to the document. */
const MOST_WORKERS = Math.max(1, Math.min(4, navigator.hardwareConcurrency - 1));

let engine: Promise<WebAssembly.Module> | undefined;
let scriptAddress: string | undefined;
let seatsGiven = 0;

export async function fetched(address: URL): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(address).catch(() => {
    throw new Error(
      `${address} could not be fetched. On another site, it needs the header Access-Control-Allow-Origin.`,
    );
  });
  if (!response.ok) throw new Error(`${address} could not be fetched: ${response.status} ${response.statusText}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** After a failure, the next viewer tries again. */
function compiledEngine(): Promise<WebAssembly.Module> {
  engine ??= fetched(new URL("./engine/macrolife_bg.wasm", import.meta.url))
    .then((bytes) => WebAssembly.compile(bytes))
    .catch((error) => {
      engine = undefined;
      throw error;
    });
  return engine;
}

const members = new Set<Member>();

class Member {
  readonly seats = new Set<Seat>();
  readonly channel: Channel<Runs, never>;
  readonly started: Promise<void>;

  constructor(module: WebAssembly.Module) {
    scriptAddress ??= URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: "text/javascript" }));
    this.channel = new Channel(scriptAddress, {
      onEvent: () => {},
      onCrash: (cause) => {
        members.delete(this);
        for (const seat of [...this.seats]) seat.onCrash(`The engine failed: ${cause}`);
      },
    });
    this.started = this.channel.call("start", module);
    members.add(this);
  }
}

type OwnCall = Exclude<keyof Runs, "start">;
type AfterId<Name extends OwnCall> = Parameters<Runs[Name]> extends [number, ...infer Values] ? Values : never;

/** One viewer's place in a worker. */
export class Seat {
  readonly #id = ++seatsGiven;
  readonly #member: Member;

  private constructor(
    module: WebAssembly.Module,
    readonly onCrash: (message: string) => void,
  ) {
    const [emptiest] = [...members].sort((one, other) => one.seats.size - other.seats.size);
    this.#member = emptiest && members.size >= MOST_WORKERS ? emptiest : new Member(module);
    this.#member.seats.add(this);
  }

  static async taken(onCrash: (message: string) => void): Promise<Seat> {
    return new Seat(await compiledEngine(), onCrash);
  }

  async call<Name extends OwnCall>(name: Name, ...values: AfterId<Name>): Promise<Awaited<ReturnType<Runs[Name]>>> {
    await this.#member.started;
    return this.#member.channel.call(name, ...([this.#id, ...values] as unknown as Parameters<Runs[Name]>));
  }

  /** The last to leave ends the worker, which is the only way to give its memory back. */
  leave(): void {
    const member = this.#member;
    member.seats.delete(this);
    if (member.seats.size > 0) {
      this.call("close");
    } else {
      member.channel.end();
      members.delete(member);
    }
  }
}
