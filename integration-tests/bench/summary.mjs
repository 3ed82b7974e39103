// The figures of docs/performance.md. A row whose case has not run is left out.
import { brokerNames, clientName, figure, table } from './tables.mjs';

const olderProtocol = ['amqplib', 'cloudamqp'];

/** Label, case, task, and the client of ours if it is not the plain one. */
const cpuRows = [
  ['Send, 100 B', 'small', 'send'],
  ['Consume, 100 B', 'small', 'consume'],
  ['Send, 1 MiB', 'large', 'send'],
  ['Send, 1 MiB, `copyBody: false`', 'large', 'send', 'rhea-jms-no-copy'],
  ['Consume, 1 MiB', 'large', 'consume'],
  ['Consume, 1 MiB, beside 200,000 live objects', 'large-busy-heap', 'consume'],
  ['Request and reply, in a new process', 'request', 'request'],
  ['Request and reply, after 10,000 requests', 'request-warm', 'request'],
  ['Send, default settings', 'defaults', 'send'],
  ['Consume, default settings', 'defaults', 'consume'],
  ['Send, 1 KiB of JSON', 'json', 'send'],
  ['Consume, 1 KiB of JSON', 'json', 'consume'],
];

/** Label, broker, case, task, figure, and the clients of which the best is shown. */
const paceRows = [
  ['Sends a second', 'rabbitmq', 'small', 'send', 'perSecond', olderProtocol],
  ['Consumed a second', 'rabbitmq', 'small', 'consume', 'perSecond', olderProtocol],
  ['Sends a second, 2 ms round trip', 'rabbitmq', 'distant', 'send', 'perSecond', olderProtocol],
  ['Consumed a second, 2 ms round trip', 'rabbitmq', 'distant', 'consume', 'perSecond', olderProtocol],
  ['Request and reply, p50 ms', 'rabbitmq', 'request', 'request', 'p50Ms', olderProtocol],
  ['The same with default settings', 'rabbitmq', 'defaults-request', 'request', 'p50Ms', olderProtocol],
  ['Import, ms', 'rabbitmq', 'start', 'start', 'importMs', olderProtocol],
  ['From the import to a confirmed send, ms', 'rabbitmq', 'start', 'start', 'firstSendMs', olderProtocol],
  ['Sends a second on Artemis', 'artemis', 'small', 'send', 'perSecond', ['qpid-jms']],
  ['Consumed a second on Artemis', 'artemis', 'small', 'consume', 'perSecond', ['qpid-jms']],
];

const shareRows = [
  ["A quick listener with `prefetch: 'auto'`, against 1000", 'prefetch'],
  ['The same with a 10 ms round trip', 'prefetch-distant'],
  ['A pool with 10,000 messages waiting for a retry, against one with none', 'retries'],
  ['Four replicas with partitions and a 20 ms listener, against one', 'replicas'],
  ["The outbox's relay, against direct persistent sends", 'outbox'],
];

export function resultOf(results, name, broker) {
  return results.find((result) => result.name === name && result.broker === broker);
}

function cpuTable(results) {
  const rivals = [...olderProtocol, 'rhea'];
  const rows = cpuRows.flatMap(([label, name, task, ours = 'rhea-jms']) => {
    const cells = resultOf(results, name, 'rabbitmq')?.[task];
    const ratio = (rival) => (cells[rival] ? (cells[ours].cpuMicros / cells[rival].cpuMicros).toFixed(2) : '');
    return cells ? [[label, ...rivals.map(ratio)]] : [];
  });
  return [['Client CPU on RabbitMQ, as a ratio of', ...rivals.map(clientName)], rows];
}

function paceTable(results) {
  const rows = paceRows.flatMap(([label, broker, name, task, key, rivals]) => {
    const cells = resultOf(results, name, broker)?.[task];
    if (cells === undefined) return [];
    const sign = key === 'perSecond' ? -1 : 1;
    const [best] = rivals.toSorted((a, b) => sign * (cells[a][key] - cells[b][key]));
    return [[label, figure(cells['rhea-jms'][key]), `${figure(cells[best][key])}, ${clientName(best)}`]];
  });
  return [['100 B', 'rhea-jms', 'The better 0-9-1 client, or Qpid JMS'], rows];
}

function shareTable(results) {
  const rows = shareRows.map(([label, name]) => [
    label,
    ...Object.keys(brokerNames).map((broker) => resultOf(results, name, broker)?.ratio.toFixed(2) ?? ''),
  ]);
  return [['Messages a second, as a ratio', ...Object.values(brokerNames)], rows.filter((row) => row[1] || row[2])];
}

/** Markdown. */
export function summaryOf(results, machine) {
  const tables = [cpuTable(results), paceTable(results), shareTable(results)].filter(([, rows]) => rows.length > 0);
  return [...tables.map(([head, rows]) => table(head, rows)), `${machine}.`].join('\n\n');
}
