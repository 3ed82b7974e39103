import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';

/** The parts of the process that the command uses. */
export interface Terminal {
  readonly stdin: Readable & { readonly isTTY?: boolean };
  readonly stdout: Writable & { readonly isTTY?: boolean; readonly columns?: number; readonly rows?: number };
  readonly stderr: Writable & { readonly isTTY?: boolean };
  readonly env: NodeJS.ProcessEnv;
  /** Aborts at Ctrl-C. */
  readonly signal: AbortSignal;
}

const CLEAR_LINE = '\r\x1b[K';

/** Waits for a slow reader, so that output does not pile up in memory. Resolves to `false` if the reader has closed. */
export function print({ stdout }: Terminal, text: string): Promise<boolean> {
  return new Promise((resolve) => stdout.write(text, (error) => resolve(!error)));
}

/** The end of the input or Ctrl-C counts as a no. */
export async function confirm({ stdin, stderr, signal }: Terminal, question: string): Promise<boolean> {
  stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: stdin, signal });
  try {
    const { value: answer = '' } = await lines[Symbol.asyncIterator]().next();
    return /^y(es)?$/i.test(answer.trim());
  } finally {
    lines.close();
  }
}

/** Runs `work`, and shows its progress if the output is a terminal. */
export async function withProgress<Result>(
  { stderr }: Terminal,
  verb: string,
  work: (onProgress: ((done: number, depth: number) => void) | undefined) => Promise<Result>,
): Promise<Result> {
  if (!stderr.isTTY) return work(undefined);
  try {
    return await work((done, depth) => stderr.write(`${CLEAR_LINE}${verb} ${done} of ${depth}`));
  } finally {
    stderr.write(CLEAR_LINE);
  }
}
