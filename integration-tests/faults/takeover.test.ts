import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import rhea from 'rhea';
import { ConnectionFactory, queue } from 'rhea-jms';
import { expect, onTestFinished, test } from 'vitest';
import { randomFrom, range } from '../../packages/testing/test/numbers';
import { accounts, launchArtemis } from '../src/launchers';
import { SCALE, SEED } from './fault-run';
import { writeFigures } from './figures';

const QUEUES = 8;
const CRASHES_EACH = Math.ceil(1000 * SCALE);
const MESSAGES = 300;
/** Several times what an idle consumer takes to renew its link. */
const STRANDED_AFTER_MS = 6000;

/** A plain consumer that holds the group, so that the survivor gets nothing before `crash`. */
async function doomedConsumer({ host, port }, address) {
  const connection = rhea.create_container().connect({ host, port, reconnect: false, ...accounts.main });
  connection.on('disconnected', () => {});
  const source = { address, capabilities: ['queue'] };
  const receiver = connection.open_receiver({ source, credit_window: 0, autoaccept: false });
  await once(receiver, 'receiver_open');
  receiver.add_credit(1);
  return {
    holdsGroup: once(receiver, 'message'),
    /** The socket is reset while the broker is delivering, at a moment that no timer is fine enough for. */
    async crash(afterMs) {
      receiver.add_credit(MESSAGES);
      await nextTurn();
      for (const at = performance.now() + afterMs; performance.now() < at; );
      connection.socket.resetAndDestroy();
    },
  };
}

test('Artemis: a consumer that takes over from a crashed one loses no message, and gets no garbled one', async () => {
  const broker = await launchArtemis();
  const factory = new ConnectionFactory({ url: broker.url });
  const sender = await factory.createContext();
  onTestFinished(() => sender.close().then(() => broker.stop()));
  const [began, below] = [performance.now(), randomFrom(SEED)];
  const report = { crashes: 0, lost: 0, garbled: 0, strandedUntilReattach: 0, crashesThatReordered: 0 };

  async function takeOver(orders) {
    const doomed = await doomedConsumer(broker, orders.name);
    const options = { groupId: 'customer', persistent: false };
    await Promise.all([doomed.holdsGroup, ...range(MESSAGES).map((n) => sender.send(orders, { n }, options))]);
    await using survivor = await factory.createConnection();
    survivor.setExceptionListener(({ code }) => void (code === 'MESSAGE_FORMAT' && report.garbled++));
    const handled = new Set();
    const onMessage = ({ body }) => void (body === null ? report.garbled++ : handled.add(body.n));
    const join = () => survivor.createListenerPool(orders, { onMessage, prefetch: 500 });
    const missing = () =>
      expect
        .poll(() => handled.size, { timeout: STRANDED_AFTER_MS, interval: 5 })
        .toBe(MESSAGES)
        .then(
          () => 0,
          () => MESSAGES - handled.size,
        );
    const pool = await join();
    await survivor.start();
    await doomed.crash(below(1000) / 1000);
    const late = await missing();
    if (late > 0) await pool.close().then(join);
    const lost = await missing();
    report.crashes++;
    report.lost += lost;
    report.strandedUntilReattach += late - lost;
    if ([...handled].some((n, at, all) => n < all[at - 1])) report.crashesThatReordered++;
  }

  await Promise.all(
    range(QUEUES).map(async (lane) => {
      for (const round of range(CRASHES_EACH)) {
        const orders = queue(`takeover-${lane}-${round}`);
        await takeOver(orders);
        await broker.admin.deleteQueue(orders.name);
      }
    }),
  );
  writeFigures('takeover', 'Artemis', { ...report, seconds: Math.round((performance.now() - began) / 1000) });
  expect(report).toMatchObject({ lost: 0, garbled: 0 });
});
