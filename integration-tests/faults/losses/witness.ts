import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import rhea, { type Connection } from 'rhea';
import { terminus } from '../../src/kit/plain-rhea';
import { accounts } from '../../src/launchers';
import type { LossTarget } from './scenarios';
import { HANG_MS } from './setup';

const QUIET_MS = 300;

/** Reads queues with plain rhea, so that the client is not its own witness. */
export class Witness {
  readonly #target: LossTarget;
  readonly #connection: Connection;
  readonly #queues = new Map<string, (() => void) | 'attached'>();
  readonly #looking = setInterval(() => void this.#depths(false), 250);
  #heardAt = 0;

  constructor(target: LossTarget, problems: string[]) {
    this.#target = target;
    const container = rhea.create_container();
    container.on('error', (error) => problems.push(`The witness failed: ${error}`)).on('disconnected', () => {});
    this.#connection = container.connect({ host: '127.0.0.1', port: target.port, reconnect: false, ...accounts.main });
  }

  /** Begins once the queue exists, since making a dead-letter queue is the client's job. */
  read<Body>(name: string, onBody: (body: Body) => void, address = name): void {
    this.#queues.set(name, () => {
      this.#queues.set(name, 'attached');
      const source = terminus({ kind: this.#target.family }, address);
      this.#connection.open_receiver({ source }).on('message', ({ message }) => {
        this.#heardAt = performance.now();
        onBody(JSON.parse(String(message.body.content)));
      });
    });
  }

  /** Resolves when it has read all that its queues hold. */
  async untilEmpty(): Promise<void> {
    const began = performance.now();
    this.#heardAt = began;
    while ((await this.#depths(true)).some(Boolean) || performance.now() - this.#heardAt < QUIET_MS) {
      if (performance.now() - began > HANG_MS) throw new Error('The witness could not empty its queues.');
      await sleep(100);
    }
  }

  get queues(): string[] {
    return [...this.#queues.keys()];
  }

  async close(): Promise<void> {
    clearInterval(this.#looking);
    if (!this.#connection.is_open()) return;
    this.#connection.close();
    await once(this.#connection, 'connection_close');
  }

  #depths(ofAttached: boolean): Promise<(number | undefined)[]> {
    const asked = [...this.#queues].filter(([, state]) => ofAttached || state !== 'attached');
    return Promise.all(
      asked.map(async ([name]) => {
        const depth = await this.#target.admin.depth(name).catch(() => undefined);
        const attach = this.#queues.get(name);
        if (depth !== undefined && typeof attach === 'function') attach();
        if (depth) this.#heardAt = performance.now();
        return depth;
      }),
    );
  }
}
