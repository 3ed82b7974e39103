// What is set side by side. A load is the same for every client of a case.

/**
 * The first `warmUp` messages are not timed, and then `count` are. A further `window` of them follows, so that a client
 * has as many in hand at the end as at the start. That is also the sends in flight, and the prefetch of the other clients.
 */
const many = { warmUp: 5000, count: 8000, window: 1000 };
const fewer = { warmUp: 500, count: 1000, window: 250 };
const oneAtATime = { warmUp: 400, count: 600, window: 1 };

/** About 230 bytes as JSON. */
const order = { lines: 2 };
const tiny = { warmUp: 10_000, count: 15_000, window: 1000, bytes: 100 };
const olderProtocol = ['amqplib', 'cloudamqp'];

/** A row sets a client of ours against the best of `peers`, by `cpu` unless it says `time` or `rate`. */
const row = (label, task, peers, { ours = 'rhea-jms', by = 'cpu' } = {}) => ({ label, task, ours, peers, by });
const bothWays = (what, peers) => [row(`Send ${what}`, 'send', peers), row(`Consume ${what}`, 'consume', peers)];

/** A client is a file of `clients/`. After a colon comes its method for the task, if that is not the usual one. */
export const comparisons = [
  { name: 'small', load: tiny, rows: bothWays('100 B', olderProtocol) },
  { name: 'small-artemis', broker: 'artemis', load: tiny, rows: bothWays('100 B on Artemis', ['rhea']) },
  { name: 'medium', load: { ...fewer, bytes: 2 ** 15 }, rows: bothWays('32 KiB', olderProtocol) },
  {
    name: 'large',
    load: { warmUp: 60, count: 120, window: 32, bytes: 2 ** 20 },
    rows: bothWays('1 MiB', olderProtocol),
  },
  {
    name: 'large-json',
    load: { warmUp: 200, count: 500, window: 100, lines: 888 },
    rows: bothWays('64 KiB of JSON', ['amqplib']),
  },
  { name: 'tls', load: { ...many, ...order, tls: true }, rows: bothWays('over TLS', ['cloudamqp']) },
  { name: 'send-awaited', load: { ...oneAtATime, ...order }, rows: [row('Await each send', 'send', ['amqplib'])] },
  {
    name: 'send-declared',
    load: { ...many, ...order },
    rows: [
      row('`session.send(queue(name, { declare }), …)`', 'send', ['amqplib'], { ours: 'rhea-jms:declaringSender' }),
    ],
  },
  {
    name: 'consume',
    load: { ...many, ...order },
    rows: [
      row('A listener', 'consume', ['amqplib']),
      row('`for await`', 'consume', ['amqplib'], { ours: 'rhea-jms:loop' }),
      row('`receive()`', 'consume', ['amqplib'], { ours: 'rhea-jms:receive' }),
      row('A listener with `listenerTimeoutMs`', 'consume', ['amqplib'], { ours: 'rhea-jms:withTimeout' }),
    ],
  },
  {
    name: 'awaiting',
    load: { ...many, ...order, ordered: false, awaits: 50 },
    rows: [row('A listener that awaits 50 times', 'consume', ['amqplib'])],
  },
  {
    name: 'traced',
    load: { ...many, ...order, traced: true },
    rows: [
      row('A traced listener', 'consume', ['traced-amqplib'], { ours: 'traced-rhea-jms' }),
      row('The same with metrics, which the other lacks', 'consume', ['traced-amqplib'], {
        ours: 'traced-rhea-jms:withMetrics',
      }),
    ],
  },
  {
    name: 'selector',
    load: { ...many, ...order, stream: true },
    rows: [
      row('A selector that a tenth of a stream matches', 'consume', ['amqplib:selecting'], {
        ours: 'rhea-jms:selecting',
      }),
    ],
  },
  {
    name: 'pool-groups',
    load: { ...many, ...order, ordered: 'groups' },
    rows: [row('A pool with 100 groups', 'consume', ['amqplib:chains'], { ours: 'rhea-jms:pool' })],
  },
  {
    name: 'pool-working',
    load: { ...fewer, ...order, ordered: false, workMs: 5 },
    rows: [row('A pool with a 5 ms listener', 'consume', ['rascal', 'rabbitmq-client'], { ours: 'rhea-jms:pool' })],
  },
  {
    name: 'pool-distant',
    load: { ...many, ...order, ordered: false, roundTripMs: 2 },
    rows: [row('A pool, 2 ms round trip', 'consume', ['rhea'], { ours: 'rhea-jms:pool', by: 'time' })],
  },
  {
    name: 'pool-distant-peers',
    load: { ...fewer, ...order, ordered: false, roundTripMs: 2 },
    rows: [
      row('The same, at equal concurrency', 'consume', ['rascal', 'rabbitmq-client', 'golevelup'], {
        ours: 'rhea-jms:pool',
        by: 'rate',
      }),
    ],
  },
  {
    name: 'request',
    load: { ...oneAtATime, bytes: 100 },
    rows: [row('Request and reply, 100 B', 'request', olderProtocol)],
  },
  {
    name: 'request-pool',
    load: { ...oneAtATime, ...order },
    rows: [
      row('A pool that replies, and a requestor', 'request', ['rabbitmq-client'], { ours: 'rhea-jms:respondByPool' }),
    ],
  },
  {
    name: 'nest',
    load: { ...many, ...order, ordered: false },
    rows: [row('`@JmsListener`', 'consume', ['golevelup:deep'], { ours: 'nestjs' })],
  },
  { name: 'gate', load: { ...many, ...order }, rows: [row('The gate', 'consume', ['rhea'], { ours: 'gate' })] },
  {
    name: 'replay',
    load: { ...many, ...order },
    rows: [row('`admin.replay`', 'replay', ['amqplib'], { ours: 'admin' })],
  },
  {
    name: 'inbox',
    load: { ...fewer, ...order, ordered: false, postgres: true },
    rows: [row('`inbox.once`', 'consume', ['postgres:byHand'], { ours: 'postgres' })],
  },
  {
    name: 'outbox-send',
    load: { ...oneAtATime, ...order, postgres: true },
    rows: [row('`outbox.send` in a transaction', 'store', ['pg-boss'], { ours: 'postgres' })],
  },
  {
    name: 'start',
    load: { warmUp: 0, count: 1, window: 0, ...order },
    rows: [row('From the import to a confirmed send', 'start', ['amqplib'], { by: 'time' })],
  },
];

export const clientNames = {
  cloudamqp: '@cloudamqp/amqp-client',
  rascal: 'Rascal',
  golevelup: '@golevelup/nestjs-rabbitmq',
  'golevelup:deep': '@golevelup/nestjs-rabbitmq',
  'traced-amqplib': 'amqplib with its instrumentation',
  'amqplib:selecting': 'amqplib and an `if`',
  'amqplib:chains': 'amqplib with a promise chain for each group',
  'postgres:byHand': 'The same pool with hand-written SQL',
};
