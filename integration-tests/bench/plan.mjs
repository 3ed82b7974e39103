const small = { bytes: 100, window: 1000, count: 50_000, warmUp: 10_000, persistent: false };
const shorter = { ...small, count: 20_000 };
const large = { ...small, bytes: 2 ** 20, window: 8, count: 300, warmUp: 150 };
const singles = { ...small, count: 2000, warmUp: 1000 };

const olderProtocol = ['amqplib', 'cloudamqp'];
const everyone = ['rhea-jms', 'rhea', 'rhea-promise', ...olderProtocol];
const rivals = ['rhea-jms', 'rhea', ...olderProtocol];
const both = ['send', 'consume'];

/**
 * The cases that set clients side by side. `tasks` run in turn on one queue, each in a process of its own. `rounds` is
 * given where more than the usual number steady a figure, or fewer keep the whole run short.
 */
export const comparisons = [
  {
    name: 'small',
    title: '100 B',
    load: small,
    tasks: both,
    rabbitmq: { clients: rivals, rounds: 7 },
    artemis: { clients: ['rhea-jms', 'qpid-jms'] },
  },
  {
    name: 'large',
    title: '1 MiB',
    load: large,
    tasks: both,
    rabbitmq: { clients: ['rhea-jms-no-copy', ...rivals], rounds: 5 },
  },
  {
    name: 'large-busy-heap',
    title: '1 MiB, in a process that holds 200,000 objects of its own',
    // V8 begins no full collection in a heap of under 8 MB, and a service's heap is never that small.
    load: { ...large, liveObjects: 200_000 },
    tasks: ['fill', 'consume'],
    rabbitmq: { clients: ['rhea-jms', ...olderProtocol], rounds: 5 },
  },
  {
    name: 'request',
    title: '100 B, in a process that has just started',
    load: singles,
    tasks: ['request'],
    rabbitmq: { clients: rivals },
    artemis: { clients: ['rhea-jms', 'rhea'], rounds: 1 },
  },
  {
    name: 'request-warm',
    title: '100 B, after 10,000 requests',
    load: { ...singles, warmUp: 10_000 },
    tasks: ['request'],
    rabbitmq: { clients: ['rhea-jms', 'amqplib'] },
  },
  {
    name: 'single',
    title: '100 B, one at a time',
    load: singles,
    tasks: ['sendOne', 'empty'],
    rabbitmq: { clients: rivals, rounds: 1 },
  },
  {
    name: 'defaults',
    title: '100 B, persistent, default settings',
    load: { ...shorter, persistent: true, defaults: true },
    tasks: both,
    rabbitmq: { clients: ['rhea-jms', ...olderProtocol], rounds: 2 },
  },
  {
    name: 'defaults-request',
    title: '100 B, default settings',
    // Under Nagle's algorithm a request can take 90 ms.
    load: { ...small, count: 20, warmUp: 5, defaults: true },
    tasks: ['request'],
    rabbitmq: { clients: everyone, rounds: 1 },
  },
  {
    name: 'json',
    title: '1 KiB of JSON',
    load: { ...shorter, json: true },
    tasks: both,
    rabbitmq: { clients: ['rhea-jms', ...olderProtocol], rounds: 2 },
  },
  {
    name: 'distant',
    title: '100 B, 2 ms round trip',
    load: { ...shorter, roundTripMs: 2 },
    tasks: both,
    rabbitmq: { clients: ['rhea-jms', ...olderProtocol], rounds: 2 },
  },
  {
    name: 'distant-request',
    title: '100 B, 2 ms round trip',
    load: { ...small, count: 150, warmUp: 50, roundTripMs: 2 },
    tasks: ['request'],
    rabbitmq: { clients: ['rhea-jms', ...olderProtocol], rounds: 1 },
  },
  {
    name: 'pool',
    title: '100 B, a pool beside a plain consumer',
    load: shorter,
    tasks: ['fill', 'consume'],
    artemis: { clients: ['rhea-jms', 'rhea-jms-pool'], rounds: 1 },
  },
  {
    name: 'start',
    title: 'a new process',
    load: { ...small, count: 1, warmUp: 0 },
    tasks: ['start', 'empty'],
    rabbitmq: { clients: everyone },
  },
];

export const standardLoad = small;
