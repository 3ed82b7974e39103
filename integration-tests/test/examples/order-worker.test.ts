import { mkdir, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bundleExamples, eachBroker, memory, open, queueOn, range, sorted, startProgram } from '../../src/kit';

const ORDERS = 100;
const programOf = bundleExamples(['order-worker/worker.mjs']);

/** A queue of orders, a ledger, and a way to start workers on them. The ledger is down until `openLedger()`. */
async function shop(target) {
  const orders = queueOn(target);
  const scratch = await mkdtemp(join(tmpdir(), 'rhea-jms-worker-'));
  onTestFinished(() => rm(scratch, { recursive: true }));
  const ledger = join(scratch, 'database', 'shipped.log');
  const session = await open(target);
  return {
    ...orders,
    place: (ids) => Promise.all(ids.map((id) => session.send(orders.destination, { id }))),
    openLedger: () => mkdir(join(scratch, 'database')),
    shipped: async () => sorted((await readFile(ledger, 'utf8')).trim().split('\n').map(Number)),
    startWorker: (nodeOptions?) =>
      startWorker(
        {
          AMQP_URL: target.url,
          QUEUE: orders.destination.name,
          DEAD_LETTER_QUEUE: orders.declaredDeadLetterQueue,
          LEDGER: ledger,
          PORT: '0',
        },
        nodeOptions,
      ),
  };
}

async function startWorker(env, nodeOptions = []) {
  const { child, lines, closed } = startProgram([...nodeOptions, programOf('order-worker/worker.mjs')], env);
  await expect.poll(() => lines).toContainEqual(expect.stringMatching(/^ready: /));
  const base = lines.find((line) => line.startsWith('ready: ')).slice('ready: '.length);
  const call = async (method, path) => {
    const response = await fetch(base + path, { method });
    return { code: response.status, ...(await response.json()) };
  };
  const health = () => call('GET', '/health');
  return {
    lines,
    closed,
    call,
    health,
    untilHealth: (expected) => expect.poll(health).toMatchObject(expected),
    async terminate() {
      child.kill('SIGTERM');
      expect(await closed).toEqual([0, null]);
    },
  };
}

describe.each(eachBroker)('the order worker on $name', (target) => {
  test('ships each order once across a SIGTERM, and dead-letters a bad one', async () => {
    const { place, openLedger, shipped, startWorker, depth, deadLetters } = await shop(target);
    await Promise.all([openLedger(), place(range(ORDERS))]);
    const first = await startWorker(['--import', new URL('sigterm-mid-run.mjs', import.meta.url).href]);
    expect(await first.closed).toEqual([0, null]);
    const left = ORDERS - (await shipped()).length;
    // The twenty that had begun were allowed to finish.
    expect(left).toBeLessThanOrEqual(ORDERS - 20);
    expect(left).toBeGreaterThan(0);
    await expect.poll(depth).toBe(left);

    await place(['seven']);
    const second = await startWorker();
    await second.untilHealth({ code: 200, acknowledged: left, rejected: 1 });
    await second.terminate();
    expect(await shipped()).toEqual(range(ORDERS));
    expect(second.lines.filter((line) => !line.startsWith('ready'))).toEqual(
      range(3, 1).map((attempt) => `attempt ${attempt} failed: The order has no id.`),
    );
    await expect.poll(deadLetters).toBe(1);
  });

  test('pauses itself in an outage, and pauses and resumes over HTTP', async () => {
    const { place, openLedger, shipped, startWorker, depth, deadLetters } = await shop(target);
    await place(range(30));
    const worker = await startWorker();
    await worker.untilHealth({ code: 503, state: 'paused', connected: true, running: 0 });
    await openLedger();
    expect(await worker.call('POST', '/resume')).toMatchObject({ code: 200, state: 'running' });
    await worker.untilHealth({ code: 200, acknowledged: 30 });

    expect(await worker.call('POST', '/pause')).toMatchObject({ code: 200, state: 'paused' });
    await place(range(10, 30));
    await expect.poll(depth).toBe(10);
    expect(await worker.health()).toMatchObject({ code: 503, acknowledged: 30 });
    await worker.call('POST', '/resume');
    await worker.untilHealth({ code: 200, acknowledged: 40 });
    await worker.terminate();
    expect(worker.lines.filter((line) => /^(paused|resumed)/.test(line))).toEqual([
      'paused: failures',
      'resumed: manual',
      'paused: manual',
      'resumed: manual',
    ]);
    expect([await shipped(), await deadLetters()]).toEqual([range(40), 0]);
  });
});

test('the order worker refuses other routes, and shows that its queue is gone', async () => {
  const { destination, startWorker } = await shop(memory);
  const worker = await startWorker();
  expect(await worker.call('GET', '/pause')).toMatchObject({ code: 404 });
  expect(await worker.health()).toMatchObject({ code: 200, state: 'running' });
  await memory.admin.deleteQueue(destination.name);
  await worker.untilHealth({ code: 503, state: 'closed' });
  expect(await worker.call('POST', '/resume')).toMatchObject({ code: 500, error: expect.stringContaining('closed') });
  await worker.terminate();
});
