/** What must compile, and what must not. `tsc --noEmit` checks it, and nothing runs it. */
import { applyDecorators } from '@nestjs/common';
import { type ListenerContext, type Message, queue } from 'rhea-jms';
import { JmsListener, type JmsTemplate } from 'rhea-jms/nestjs';

type Paid = { kind: 'paid'; cents: number };
type Shipped = { kind: 'shipped'; carrier: string };
type Order = { id: number; item: string };
type Other = { name: string };

const orders = queue<Order>('orders');
const events = queue<Paid | Shipped>('events');

export class Right {
  @JmsListener(orders) message(_message: Message<Order>, _context: ListenerContext) {}
  @JmsListener(orders) part(_message: Message<{ id: number }>) {}
  @JmsListener(orders) untyped(_message: Message) {}
  @JmsListener(orders) none() {}
  @JmsListener(orders) body(_context: ListenerContext, _order: Order, _message: Message, _tenant: string) {}
  @JmsListener(orders) tenant(_message: Message, _tenant: string) {}
  @JmsListener(orders) optional(_message: Message<Order>, _context?: ListenerContext) {}
  @JmsListener(orders, { batch: {} }) batch(_messages: Message<Order>[]) {}
  @JmsListener(orders, { batch: {} }) bodies(_orders: Order[]) {}
  @JmsListener(queue<number[]>('lists')) list(_numbers: number[]) {}
  @JmsListener(queue('any')) anything(_message: Message<Other>) {}
  @JmsListener(events) either(_event: Paid | Shipped) {}
  @JmsListener(events, { when: ({ body }) => body.kind === 'paid' }) paid(_message: Message<Paid>) {}
  @JmsListener({ inject: ['name'], useFactory: (name) => ({ destination: queue<Order>(name), maxSession: 8 }) })
  configured(_message: Message<Order>) {}
  @JmsListener({ useFactory: async () => ({ destination: events, when: (message) => message.type === 'paid' }) })
  configuredChoice(_message: Message<Paid>) {}
  @applyDecorators(JmsListener(orders)) composed(_message: Message<Order>) {}
}

export class Wrong {
  // @ts-expect-error
  @JmsListener(orders) message(_message: Message<Other>) {}
  // @ts-expect-error
  @JmsListener(orders) more(_message: Message<Order & Other>) {}
  // @ts-expect-error
  @JmsListener(orders) body(_other: Other) {}
  // @ts-expect-error
  @JmsListener(orders) bodyAndMessage(_other: Other, _message: Message, _context: ListenerContext) {}
  // @ts-expect-error
  @JmsListener(orders, { batch: {} }) batch(_messages: Message<Other>[]) {}
  // @ts-expect-error
  @JmsListener(events) unchosen(_message: Message<Paid>) {}
  // @ts-expect-error
  @JmsListener(events, { when: () => true }) chosen(_message: Message<Other>) {}
  // @ts-expect-error
  @JmsListener({ useFactory: () => ({ destination: orders }) }) configured(_message: Message<Other>) {}
  // @ts-expect-error
  @JmsListener(orders, { concurrency: 2 }) option() {}
}

export async function requests(jms: JmsTemplate, order: Order, other: Other): Promise<number[]> {
  const inferred: Message<Paid> = await jms.request(orders, order);
  const named = await jms.request<Paid, Order>(orders, order);
  await jms.request(queue('any'), other);
  // @ts-expect-error
  await jms.request(orders, other);
  // @ts-expect-error
  await jms.request<Paid>(orders, other);
  // @ts-expect-error
  await jms.request<Paid, Order>(orders, other);
  return [inferred.body.cents, named.body.cents];
}
