// Compiled, never run, by the gate's API test.

import type * as rhea3 from 'rhea';
import { createGate } from 'rhea-jms/gate';
import type * as promise3 from 'rhea-promise';
import type * as promise2 from 'rhea-promise2';
import type * as rhea2 from 'rhea2';
import { expectTypeOf } from 'vitest';

const gate = createGate();
declare const a: { connection: rhea3.Connection; session: rhea3.Session; receiver: rhea3.Receiver };
declare const b: { connection: rhea2.Connection; session: rhea2.Session; receiver: rhea2.Receiver };
declare const c: { connection: promise3.Connection; session: promise3.Session; receiver: promise3.Receiver };
declare const d: { connection: promise2.Connection; session: promise2.Session; receiver: promise2.Receiver };

expectTypeOf(gate.openReceiver(a.connection, 'q')).toEqualTypeOf(a.receiver);
expectTypeOf(gate.openReceiver(a.session, { source: 'q', credit_window: 5 })).toEqualTypeOf(a.receiver);
expectTypeOf(gate.openReceiver(b.connection, 'q')).toEqualTypeOf(b.receiver);
expectTypeOf(gate.openReceiver(b.session)).toEqualTypeOf(b.receiver);
expectTypeOf(await gate.createReceiver(c.connection, { session: c.session })).toEqualTypeOf(c.receiver);
expectTypeOf(await gate.createReceiver(d.session, { source: 'q' })).toEqualTypeOf(d.receiver);
expectTypeOf(gate.wrap(b.receiver)).toEqualTypeOf(b.receiver);
expectTypeOf(gate.wrap(c.receiver)).toEqualTypeOf(c.receiver);

gate.createReceiver(c.session, {
  onMessage: (context) => expectTypeOf(context).toEqualTypeOf<promise3.EventContext>(),
});

gate.consume(a.receiver, (context) => {
  expectTypeOf(context.message).toEqualTypeOf<rhea3.Message>();
  expectTypeOf(context.delivery).toEqualTypeOf<rhea3.Delivery>();
  expectTypeOf(context).toExtend<rhea3.EventContext>();
});
gate.consume(b.receiver, ({ message }) => expectTypeOf(message).toEqualTypeOf<rhea2.Message>());
gate.consume(c.receiver, ({ message, connection }) => {
  expectTypeOf(message).toEqualTypeOf<promise3.Message>();
  expectTypeOf(connection).toEqualTypeOf<promise3.Connection>();
});
gate.consume(d.receiver, ({ delivery }) => expectTypeOf(delivery).toEqualTypeOf<promise2.Delivery>());
gate.consume(c.receiver, (context: promise3.EventContext) => context);
gate.consume(b.receiver, (context: rhea2.EventContext) => context);
gate.adopt(d.connection, { filter: ({ address, reply }) => !reply && address.startsWith('orders') });

// @ts-expect-error: the option has the library's type
gate.openReceiver(a.connection, { credit_window: 'many' });
// @ts-expect-error: this is not a rhea connection
gate.openReceiver(c.connection);
// @ts-expect-error: this is not a receiver
gate.wrap(c.connection);
