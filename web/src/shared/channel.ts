// Calls from the page to the methods of an object in a worker, and events the other way.

import { expose, type Remote, wrap } from "../vendor/comlink.js";

/** What a worker sends without being asked. Comlink carries the calls and their answers beside these. */
type Message<Event> = { crash: string } | { event: Event };

type Call = (name: PropertyKey, values: unknown[]) => Promise<unknown>;

type Methods<Api> = { [Name in keyof Api]: (...values: never[]) => unknown };

/** A failure that the user can read, and after which the worker is sound. The library's errors have a `kind` too. */
export class Refusal extends Error {
  readonly kind = "refusal";
}

export function isRefusal(error: unknown): error is Error & { kind: string } {
  return error instanceof Error && "kind" in error;
}

export function emit<Event>(event: Event, transfer: Transferable[] = []): void {
  self.postMessage({ event } satisfies Message<Event>, { transfer });
}

export function reportCrash(error: unknown): void {
  self.postMessage({ crash: String(error) } satisfies Message<never>);
}

/** Answers the page's calls, in the order in which they come. */
export function serve<Api extends Methods<Api>>(api: Promise<Api>): void {
  expose(async (name: keyof Api, values: never[]) => {
    try {
      return await (await api)[name](...values);
    } catch (error) {
      if (isRefusal(error)) throw error;
      reportCrash(error);
      return new Promise(() => {});
    }
  });
}

export interface Listeners<Event> {
  onEvent(event: Event): void;
  /** The worker has been ended, and calls that were under way are never answered. */
  onCrash(cause: string): void;
}

/** The page's end. */
export class Channel<Api extends Methods<Api>, Event> {
  readonly #worker: Worker;
  readonly #call: Remote<Call>;

  constructor(script: URL | string, listeners: Listeners<Event>) {
    const crash = (cause: string) => {
      this.end();
      listeners.onCrash(cause);
    };
    this.#worker = new Worker(script, { type: "module" });
    this.#worker.onerror = (error) => {
      error.preventDefault();
      crash(error.message ?? "its script could not be loaded");
    };
    this.#worker.onmessage = ({ data }: MessageEvent<Message<Event>>) => {
      if ("event" in data) listeners.onEvent(data.event);
      else if ("crash" in data) crash(data.crash);
    };
    this.#call = wrap<Call>(this.#worker);
  }

  async call<Name extends keyof Api>(
    name: Name,
    ...values: Parameters<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    try {
      return (await this.#call(name, values)) as Awaited<ReturnType<Api[Name]>>;
    } catch (error) {
      throw new Refusal((error as Error).message);
    }
  }

  end(): void {
    this.#worker.onmessage = null;
    this.#worker.terminate();
  }
}
