import { closeSync, openSync, readSync, writeSync } from 'node:fs';

/** What a process says that it did or saw. `by` names the reader. */
export type Entry =
  /** It has finished with the message, and is about to acknowledge it. */
  | readonly ['handled', n: number, by: string, deliveryCount: number]
  /** The client refused that acknowledgement, so the message must come again. */
  | readonly ['undone', n: number, by: string]
  | readonly ['failed', n: number, by: string, deliveryCount: number, verb: string]
  /** A listener that had timed out has now ended. */
  | readonly ['overran', n: number, by: string]
  /** For histories alone. */
  | readonly ['seen', n: number, what: string]
  | readonly ['note', text: string]
  /** So many more for a tally, such as that of a kind of call. */
  | readonly ['count', tally: string, name: string, more: number]
  | readonly ['problem', text: string];

export type Line = readonly [time: number, pid: number, entry: Entry];

export type Write = (...entry: Entry) => void;

/** A file that several processes append to. Each entry is with the kernel when `write` returns, so SIGKILL loses none. */
export class Journal {
  readonly #file: number;
  readonly #buffer = Buffer.alloc(1 << 16);
  #position = 0;
  #unfinishedLine = '';

  constructor(path: string) {
    this.#file = openSync(path, 'a+');
  }

  readonly write: Write = (...entry) => {
    writeSync(this.#file, `${JSON.stringify([Date.now(), process.pid, entry])}\n`);
  };

  *newLines(): Generator<Line> {
    for (;;) {
      const length = readSync(this.#file, this.#buffer, { position: this.#position });
      if (length === 0) return;
      this.#position += length;
      const lines = (this.#unfinishedLine + this.#buffer.toString('latin1', 0, length)).split('\n');
      this.#unfinishedLine = lines.pop() as string;
      for (const line of lines) yield JSON.parse(line);
    }
  }

  close(): void {
    closeSync(this.#file);
  }
}
