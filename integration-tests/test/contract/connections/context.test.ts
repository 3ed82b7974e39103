import { ConfigurationError, ConnectionFactory, IllegalStateError, InvalidSelectorError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { eachBroker, next, open, withActiveMq } from '../../../src/kit';

describe.each(withActiveMq(eachBroker))('$name', (target) => {
  test('a first program takes five lines', async () => {
    await using context = await new ConnectionFactory({ url: target.url }).createContext();
    const orders = target.queue();
    await context.send(orders, { id: 7 });
    const consumer = await context.createConsumer(orders);
    expect((await consumer.receive())?.body).toEqual({ id: 7 });
  });

  test('only its first consumer starts it', async () => {
    const context = await open(target);
    await context.send(target.queue(), 'a');
    await expect(context.createConsumer(target.queue(), { selector: '=' })).rejects.toThrow(InvalidSelectorError);
    expect(context.connection.state).toBe('stopped');
    await context.createConsumer(target.queue());
    expect(context.connection.state).toBe('started');
    await context.connection.stop();
    await context.createConsumer(target.queue());
    expect(context.connection.state).toBe('stopped');
  });

  test.each(['autoStart: false', 'stop()'])('after %s only start() starts it', async (how) => {
    const [orders, context] = [target.queue(), await open(target, { autoStart: how === 'stop()' })];
    if (how === 'stop()') await context.stop();
    await context.send(orders, 'a');
    const consumer = await context.createConsumer(orders);
    expect(await consumer.receiveNoWait()).toBeNull();
    await context.start();
    expect((await next(consumer)).body).toBe('a');
  });

  test('it takes an acknowledge mode, and closing it closes its connection', async () => {
    const context = await open(target, { acknowledge: 'client' });
    expect(context.acknowledgeMode).toBe('client');
    await context.close();
    expect(context.connection.state).toBe('closed');
    await expect(context.send(target.queue(), 'late')).rejects.toThrow(IllegalStateError);
    const factory = new ConnectionFactory({ url: target.url });
    await expect(factory.createContext({ transacted: true } as never)).rejects.toThrow(ConfigurationError);
  });
});
