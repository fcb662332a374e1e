// Calls from the page to the methods of an object in a worker, and events the other way.

type Message<Event> =
  { call: number; value: unknown } | { call: number; refusal: string } | { crash: string } | { event: Event };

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
  self.addEventListener(
    "message",
    async ({ data }: MessageEvent<{ call: number; name: keyof Api; values: never[] }>) => {
      try {
        const value = await (await api)[data.name](...data.values);
        self.postMessage({ call: data.call, value } satisfies Message<never>);
      } catch (error) {
        if (isRefusal(error)) self.postMessage({ call: data.call, refusal: error.message } satisfies Message<never>);
        else reportCrash(error);
      }
    },
  );
}

export interface Listeners<Event> {
  onEvent(event: Event): void;
  /** The worker has been ended, and calls that were under way are never answered. */
  onCrash(cause: string): void;
}

/** The page's end. */
export class Channel<Api extends Methods<Api>, Event> {
  readonly #worker: Worker;
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #calls = 0;

  constructor(script: URL, listeners: Listeners<Event>) {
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
      if ("event" in data) return listeners.onEvent(data.event);
      if ("crash" in data) return crash(data.crash);
      const caller = this.#waiting.get(data.call);
      this.#waiting.delete(data.call);
      if ("refusal" in data) caller?.reject(new Refusal(data.refusal));
      else caller?.resolve(data.value);
    };
  }

  call<Name extends keyof Api>(name: Name, ...values: Parameters<Api[Name]>): Promise<Awaited<ReturnType<Api[Name]>>> {
    const call = this.#calls++;
    this.#worker.postMessage({ call, name, values });
    return new Promise((resolve, reject) => this.#waiting.set(call, { resolve, reject }));
  }

  end(): void {
    this.#worker.onmessage = null;
    this.#worker.terminate();
  }
}
