// A worker that runs the patterns of any number of embedded viewers, a slice of work at a time.

import load, { type Options, Pattern, Universe } from "../engine/macrolife.js";
import { Refusal, serve } from "../shared/channel.js";
import type { Scene, View } from "../shared/view.js";
import { transfer } from "../vendor/comlink.js";
import { lending } from "../worker/freeing.js";
import { pictureOf } from "../worker/picture.js";

/** Short enough for the other patterns of this worker to keep moving. */
const SLICE_MILLISECONDS = 8;

export interface Opened extends Scene {
  comments: string[];
  name?: string;
}

export interface Picture extends Scene {
  pixels: Uint8ClampedArray<ArrayBuffer>;
}

interface Run {
  start: Pattern;
  life: Universe;
  isHexagonal: boolean;
}

export class Runs {
  readonly #runs = new Map<number, Run>();

  /** Comes first. */
  async start(module: WebAssembly.Module): Promise<void> {
    await load({ module_or_path: module });
  }

  #run(id: number): Run {
    const run = this.#runs.get(id);
    if (!run) throw new Refusal("The pattern is closed.");
    return run;
  }

  open(id: number, bytes: Uint8Array, options: Options): Opened {
    const start = Pattern.read(bytes, options);
    const life = new Universe(start);
    const { generation, subject, isHexagonal } = life;
    this.#runs.set(id, { start, life, isHexagonal });
    return { generation, subject, isHexagonal, comments: start.comments, name: start.name };
  }

  /** Of the generation that a slice of work towards this one reaches. */
  picture(id: number, generation: bigint, view: View): Picture {
    const { start, life, isHexagonal } = this.#run(id);
    if (generation < life.generation) life.restart(start);
    life.advanceTowards(generation, SLICE_MILLISECONDS);
    const pixels = pictureOf(life, view);
    return transfer({ generation: life.generation, subject: life.subject, isHexagonal, pixels }, [pixels.buffer]);
  }

  /** Gives the memory of its caches to the other patterns. */
  rest(id: number): void {
    const run = this.#run(id);
    const life = lending(run.life.toPattern(), (cells) => new Universe(cells));
    run.life.free();
    run.life = life;
  }

  writeStart(id: number): Uint8Array<ArrayBuffer> {
    return this.#run(id).start.write("macrocell").bytes;
  }

  close(id: number): void {
    const run = this.#runs.get(id);
    run?.start.free();
    run?.life.free();
    this.#runs.delete(id);
  }
}

serve(Promise.resolve(new Runs()));
