import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { installJava } from './java';

const ANSWER_TIMEOUT_MS = 30_000;

export type Call = <Result>(
  operation: string,
  fields: { timeoutMs?: number } & Record<string, unknown>,
) => Promise<Result>;

/** Runs a program of java/<project> that takes calls as JSON lines, and ends when its input does. */
export async function launchJvm(project: string, mainClass: string) {
  const jvm = spawn('java', [
    ...(await installJava(project)),
    '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
    mainClass,
  ]);
  let log = '';
  const note = (text: unknown) => {
    log = `${log}${text}`.slice(-8000);
  };
  jvm.on('error', note);
  jvm.stdin.on('error', note);
  jvm.stderr.setEncoding('utf8').on('data', note);

  type Answer = { result?: unknown; error?: string };
  const pending = new Map<number, (answer: Answer) => void>();
  const exited = (): Answer => ({ error: `the peer has exited. Its output ends:\n${log}` });
  let running = true;
  const closed = new Promise<void>((resolve) => {
    jvm.once('close', () => {
      running = false;
      for (const settle of pending.values()) settle(exited());
      resolve();
    });
  });
  createInterface({ input: jvm.stdout }).on('line', (line) => {
    // The JVM writes its own warnings here too.
    if (!line.startsWith('{"id"')) return note(`${line}\n`);
    const { id, ...answer } = JSON.parse(line);
    pending.get(id)?.(answer);
  });

  let lastId = 0;
  const call: Call = async (operation, fields) => {
    const id = ++lastId;
    const deadlineMs = ANSWER_TIMEOUT_MS + (fields.timeoutMs ?? 0);
    let timer: NodeJS.Timeout | undefined;
    const { result, error } = await new Promise<Answer>((settle) => {
      if (!running) return settle(exited());
      jvm.stdin.write(`${JSON.stringify({ id, operation, ...fields })}\n`);
      pending.set(id, settle);
      timer = setTimeout(
        () => settle({ error: `no answer in ${deadlineMs} ms. Its output ends:\n${log}` }),
        deadlineMs,
      );
    });
    clearTimeout(timer);
    pending.delete(id);
    if (error !== undefined) throw new Error(`Java's ${operation} failed: ${error}`);
    return result as never;
  };

  const stop = () => {
    jvm.stdin.end();
    return closed;
  };
  return { call, stop, log: () => log };
}
