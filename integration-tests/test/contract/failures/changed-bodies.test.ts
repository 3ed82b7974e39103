import { describe, expect, test } from 'vitest';
import { fail, open, quickly, startPool } from '../../../src/kit';
import { arrivalsIn, newQueue } from './queues';
import { brokers } from './readers';

const forms = {
  bytes: { wrap: (bytes) => bytes, unwrap: (body) => body },
  'a map': { wrap: (bytes) => new Map([['file', bytes]]), unwrap: (body) => body.get('file') },
};
const cases = [100, 200_000].flatMap((size) => Object.keys(forms).map((form) => [size, form]));

describe.each(brokers)('$name', (target) => {
  test.each(cases)('a listener that changes %d B in %s changes no later attempt or dead letter', async (size, form) => {
    const { wrap, unwrap } = forms[form];
    const [source, sent, intact] = [await newQueue(target), Buffer.alloc(size, 1), []];
    await (await open(target)).send(source, wrap(sent));
    await startPool(target, source, { redelivery: { ...quickly, maxAttempts: 2 } }, (_, { message }) => {
      intact.push(sent.equals(unwrap(message.body)));
      unwrap(message.body).fill(2);
      fail();
    });
    const [dead] = await arrivalsIn(target, `${source.name}.dead`, 1);
    expect([...intact, sent.equals(unwrap(dead.body))]).toEqual([true, true, true]);
  });
});
