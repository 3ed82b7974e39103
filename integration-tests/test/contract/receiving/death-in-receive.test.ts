import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  backlog,
  classics,
  errorsOf,
  next,
  present,
  startedReader,
  statsOf,
  take,
} from '../../../src/kit';

describe.each([...classics, ...present(artemisTarget)])('$name', (target) => {
  // The 32nd message frees enough room for a grant, which is written at once.
  test('a message is not acknowledged on the wire before receive() has returned it', async () => {
    const source = await backlog(target, 64);
    let socket: Socket;
    const note = (event) => (socket = event.socket);
    subscribe('net.client.socket', note);
    const { connection, consumer } = await startedReader(target, source, {
      prefetch: 64,
      factory: { reconnect: false },
    });
    unsubscribe('net.client.socket', note);
    errorsOf(connection);
    await expect.poll(() => statsOf(connection).buffered).toBe(64);
    await take(consumer, 32);
    // Nothing more leaves the process, and the broker has a round trip's time to read what has.
    socket.cork();
    await expect.poll(() => target.admin.consumerCount(source.name)).toBe(1);
    socket.destroy();
    await expect.poll(() => target.admin.consumerCount(source.name)).toBe(0);
    expect((await next((await startedReader(target, source)).consumer)).body.n).toBeLessThanOrEqual(31);
  });
});
