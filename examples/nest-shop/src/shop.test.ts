import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConfigService } from '@nestjs/config';
import { Test } from '@nestjs/testing';
import { JmsPools, JmsTemplate } from 'rhea-jms/nestjs';
import { startTestBroker } from 'rhea-jms/testing';
import { AppModule } from './app.module.js';
import { Billing } from './billing.js';
import type { Invoice, Order } from './entities.js';
import { eventsOf } from './events.js';

const broker = await startTestBroker({ like: 'rabbitmq' });
process.env.AMQP_URL = broker.url;
const module = await Test.createTestingModule({ imports: [AppModule] }).compile();
const app = module.createNestApplication({ logger: false });
await app.listen(0, '127.0.0.1');
after(() => app.close().finally(() => broker.close()));

const [base, jms, events] = [await app.getUrl(), app.get(JmsTemplate), eventsOf(app.get(ConfigService))];
const stats = () => app.get(JmsPools).get(Billing, 'charge').stats();

async function call<Answer>(method: string, path: string, body?: object): Promise<Answer> {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(base + path, { method, headers, body: JSON.stringify(body) });
  assert.ok(response.ok, `${method} ${path} gave ${response.status}`);
  return (await response.json()) as Answer;
}

const billed = async (id: number) => (await call<Invoice[]>('GET', `/orders/${id}/invoices`)).map(({ cents }) => cents);

async function until(condition: () => boolean | Promise<boolean>) {
  const signal = AbortSignal.timeout(30_000);
  while (!(await condition())) await sleep(20, undefined, { signal });
}

test('an order is charged, and then refunded', async () => {
  const { id } = await call<Order>('POST', '/orders', { cents: 950 });
  await call('DELETE', `/orders/${id}`);
  await until(() => stats().acknowledged === 2);
  assert.deepEqual(await billed(id), [950, -950]);
});

test('an event that comes twice is billed once', async () => {
  const { acknowledged } = stats();
  const { id } = await call<Order>('POST', '/orders', { cents: 100 });
  await until(() => stats().acknowledged === acknowledged + 1);
  const options = { type: 'order.cancelled', messageId: randomUUID() };
  await Promise.all([1, 2].map(() => jms.send(events, { orderId: id, cents: 100 }, options)));
  await until(() => stats().acknowledged === acknowledged + 3);
  assert.deepEqual(await billed(id), [100, -100]);
});

test('a bad event is dead-lettered with the reason', async () => {
  await jms.send(events, { orderId: 1, cents: -5 }, { type: 'order.placed' });
  await until(() => stats().deadLettered === 1);
  assert.match(
    String(broker.messages(`${events.name}.dead`)[0]?.properties.deadLetterError),
    /cents must be a positive/,
  );
});

test('it is live and ready', async () => {
  for (const probe of ['live', 'ready'])
    assert.equal((await call<{ status: string }>('GET', `/health/${probe}`)).status, 'ok');
});
