import { type ChildProcess, fork } from 'node:child_process';
import type { FaultProxy } from '@rhea-jms/testing/fault-proxy';
import type { Command, Conditions, Setup } from './setup';

/** A consumer process behind a proxy of its own, which is started again whenever it dies. */
export class ConsumerProcess {
  readonly proxy: FaultProxy;
  deaths = 0;
  ready = false;
  readonly #program: string;
  readonly #nextSetup: () => Setup;
  readonly #problems: string[];
  #child!: ChildProcess;
  #closed!: Promise<unknown>;
  #restarts = true;

  constructor(program: string, proxy: FaultProxy, nextSetup: () => Setup, problems: string[]) {
    this.#program = program;
    this.proxy = proxy;
    this.#nextSetup = nextSetup;
    this.#problems = problems;
    this.#start();
  }

  tell(message: Command | Conditions): void {
    // A process that has just died takes no message, and its successor begins with the present conditions.
    this.#child.send(message, () => {});
  }

  /** Resolves when the process has done it, or has died. */
  ask(command: Command): Promise<unknown> {
    const child = this.#child;
    this.tell(command);
    const answered = new Promise<void>((resolve) => {
      child.on('message', function hear(answer) {
        if (answer !== command) return;
        child.off('message', hear);
        resolve();
      });
    });
    return Promise.race([answered, this.#closed]);
  }

  /** Closes its connection in good order, and has a new process take its place. */
  async restart(): Promise<void> {
    const [child, closed] = [this.#child, this.#closed];
    await this.ask('finish');
    child.kill('SIGKILL');
    await closed;
  }

  /** Closes its connection in good order. */
  finish(): Promise<unknown> {
    this.#restarts = false;
    return this.ask('finish');
  }

  async end(): Promise<void> {
    this.#restarts = false;
    this.#child.kill('SIGKILL');
    await this.#closed;
    await this.proxy.close();
  }

  #start(): void {
    const child = fork(this.#program, [JSON.stringify(this.#nextSetup())], { execArgv: [], silent: true });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', (text) => (output += text));
    this.#child = child;
    child.once('message', () => (this.ready = true));
    this.#closed = new Promise((resolve) => child.once('close', (_, signal) => resolve(signal))).then((signal) => {
      this.ready = false;
      this.deaths++;
      if (signal !== 'SIGKILL' || output) this.#problems.push(`A consumer process crashed or printed: ${output}`);
      if (this.#restarts) this.#start();
    });
  }
}
