// The same tests for jest and for vitest, each of which brings its own way to fake the timers.
module.exports = function fakeTimerTests({ describe, test, expect, beforeEach, afterEach }, clock, library) {
  const { ConnectionFactory, queue, startTestBroker } = library;
  const HOUR_MS = 3_600_000;
  const orders = queue('orders', { declare: true });
  const dead = queue('orders.dead', { declare: true });

  /** The broker is behind a socket, whose traffic no clock hurries. */
  async function until(condition) {
    while (!condition()) await new Promise(setImmediate);
  }

  describe.each([{}, { like: 'rabbitmq' }])('fake timers on a test broker with %j', (options) => {
    let broker;
    let session;
    let errors;

    beforeEach(async () => {
      clock.fake();
      broker = await startTestBroker(options);
      session = await new ConnectionFactory({ url: broker.url, idleTimeoutMs: 0 }).createContext();
      errors = [];
      session.connection.setExceptionListener((error) => errors.push(error));
      session.connection.on('interrupted', (error) => errors.push(error));
    });

    afterEach(async () => {
      await session.close();
      await broker.close();
      clock.restore();
      expect(errors).toEqual([]);
    });

    test('a delay of a day ends when the clock says so', async () => {
      await session.send(orders, { id: 7 }, { deliveryDelayMs: 24 * HOUR_MS });
      const consumer = await session.createConsumer(orders);
      await clock.advance(24 * HOUR_MS - 1);
      await session.send(orders, 'not delayed');
      expect((await consumer.receive()).body).toBe('not delayed');
      await clock.advance(1);
      expect((await consumer.receive()).body).toEqual({ id: 7 });
    });

    test('a message expires', async () => {
      await session.send(orders, 'a', { timeToLiveMs: HOUR_MS });
      await clock.advance(HOUR_MS - 1);
      expect(broker.depth('orders')).toBe(1);
      await clock.advance(2);
      expect(broker.depth('orders')).toBe(0);
    });

    test('retries wait on the broker, and end in a dead letter', async () => {
      const [began, attempts, delaysMs] = [Date.now(), [], [60_000, HOUR_MS]];
      const pool = await session.connection.createListenerPool(orders, {
        redelivery: { delaysMs },
        deadLetter: dead,
        onMessage() {
          attempts.push(Date.now() - began);
          throw new Error('not today');
        },
      });
      pool.on('failure', () => {});
      await session.connection.start();
      await session.send(orders, { id: 7 });
      for (const [failed, delayMs] of delaysMs.entries()) {
        await until(() => attempts.length > failed && broker.depth('orders') === 1);
        await clock.advance(delayMs);
      }
      await until(() => broker.depth('orders.dead') === 1);
      expect(attempts).toEqual([0, 60_000, 60_000 + HOUR_MS]);
      expect(broker.messages(dead)).toMatchObject([{ body: { id: 7 }, deadLetter: { attempts: 3 } }]);
    });
  });
};
