import { closeSync, openSync, readSync, writeSync } from 'node:fs';

/** What a consumer process says that it did. */
export type Entry =
  /** It has finished with the message, and is about to acknowledge it. */
  | readonly ['handled', n: number]
  /** The client refused that acknowledgement or commit, so the message must come again. */
  | readonly ['undone', n: number]
  /** The message made its listener throw, or killed the process. */
  | readonly ['failed', n: number, deliveryCount: number]
  /** One for a tally, such as that of a kind of call. */
  | readonly ['count', tally: string, name: string]
  | readonly ['problem', text: string];

/** Each entry is with the kernel when the call returns, so SIGKILL loses none. */
export function journalWriter(path: string): (...entry: Entry) => void {
  const file = openSync(path, 'a');
  return (...entry) => void writeSync(file, `${JSON.stringify(entry)}\n`);
}

/** Follows a journal that several processes append to. */
export class JournalReader {
  readonly #file: number;
  readonly #buffer = Buffer.alloc(1 << 16);
  #unfinishedLine = '';

  constructor(path: string) {
    this.#file = openSync(path, 'a+');
  }

  *newEntries(): Generator<Entry> {
    for (let length = readSync(this.#file, this.#buffer); length > 0; length = readSync(this.#file, this.#buffer)) {
      const lines = (this.#unfinishedLine + this.#buffer.toString('latin1', 0, length)).split('\n');
      this.#unfinishedLine = lines.pop() as string;
      for (const line of lines) yield JSON.parse(line);
    }
  }

  close(): void {
    closeSync(this.#file);
  }
}
