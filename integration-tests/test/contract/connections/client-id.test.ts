import { IllegalStateError, InvalidClientIdError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { eachBroker, newTopic, next, open, uniqueName, withActiveMq } from '../../../src/kit';

describe.each(withActiveMq(eachBroker))('$name', (target) => {
  test('the client id is an option, and cannot be changed', async () => {
    const clientId = uniqueName();
    const { connection } = await open(target, { clientId });
    expect(() => Object.assign(connection, { clientId: 'other' })).toThrow(TypeError);
    expect([connection.clientId, (await open(target)).connection.clientId]).toEqual([clientId, undefined]);
  });

  test('an id in use is refused, its owner is unharmed, and closing frees it', async () => {
    const [clientId, orders] = [uniqueName(), target.queue()];
    const first = await open(target, { clientId });
    const interruptions: unknown[] = [];
    first.connection.on('interrupted', (event) => interruptions.push(event));
    await expect(open(target, { clientId })).rejects.toThrow(InvalidClientIdError);
    await first.send(orders, 'a');
    expect((await next(await first.createConsumer(orders))).body).toBe('a');
    expect(interruptions).toEqual([]);
    await first.close();
    for (let restarts = 0; restarts < 10; restarts++) await (await open(target, { clientId })).close();
  });

  test('an unshared durable consumer needs a client id', async () => {
    const creation = (await open(target)).createDurableConsumer(newTopic(), 'name');
    await expect(creation).rejects.toThrow(IllegalStateError);
    await expect(creation).rejects.toThrow('clientId');
  });
});
