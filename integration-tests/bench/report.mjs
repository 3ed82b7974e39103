import { TIME_LIMIT_MS } from './growth/measure.mjs';

export const brokerNames = { rabbitmq: 'RabbitMQ', artemis: 'Artemis' };
const standard = '100 B, transient';
const large = '1 MiB, transient';

export function find(cells, broker, workload, message, client) {
  return cells.find(
    (cell) =>
      cell.broker === broker && cell.workload === workload && cell.message === message && cell.client === client,
  );
}

function table(head, rows) {
  return [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

export function figure(value) {
  return Number(value.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 3 });
}

const ratios = [
  ['CPU a pipelined send', 'Pipelined send', standard, 'cpuMicros'],
  ['CPU a consumed message', 'Consume', standard, 'cpuMicros'],
  ['Pipelined send rate', 'Pipelined send', standard, 'perSecond'],
  ['Consume rate', 'Consume', standard, 'perSecond'],
  ['Request and reply, p50', 'Request and reply', standard, 'p50Ms'],
  ['CPU a send at 1 MiB', 'Pipelined send', large, 'cpuMicros'],
  ['CPU a consumed message at 1 MiB', 'Consume', large, 'cpuMicros'],
];

function ratioTable({ cells, brokers }) {
  const rivals = brokers.flatMap((broker) =>
    (broker === 'rabbitmq' ? ['rhea', 'amqplib'] : ['rhea']).map((client) => ({ broker, client })),
  );
  const rows = ratios.map(([label, workload, message, measure]) => [
    label,
    ...rivals.map(({ broker, client }) => {
      const [ours, theirs] = ['rhea-jms', client].map((each) => find(cells, broker, workload, message, each));
      return ours && theirs ? (ours[measure] / theirs[measure]).toFixed(2) : '';
    }),
  ]);
  return table(
    ['rhea-jms as a ratio of', ...rivals.map(({ broker, client }) => `${client}, ${brokerNames[broker]}`)],
    rows,
  );
}

function limitsTable({ limits }) {
  const row = (label, describe) => [label, ...limits.map(describe)];
  return table(
    ['', ...limits.map(({ broker }) => brokerNames[broker])],
    [
      row(
        'Heap and buffers after 100,000 and 1,000,000 messages',
        ({ memory }) => `${figure(memory.early.heapMegabytes)} and ${figure(memory.late.heapMegabytes)} MB`,
      ),
      row(
        'Resident memory at the same points',
        ({ memory }) => `${figure(memory.early.rssMegabytes)} and ${figure(memory.late.rssMegabytes)} MB`,
      ),
      row('Consume rate beside 100 idle consumers, as a ratio', ({ idleRate }) => idleRate.toFixed(2)),
      row(
        '`stop()` with prefetch 1000 on a deep queue: median, longest',
        ({ stop }) => `${figure(stop.medianMs)} ms, ${figure(stop.longestMs)} ms`,
      ),
    ],
  );
}

function growthTable({ growth }) {
  const cpu = (ms) => (ms === undefined ? `not done in ${TIME_LIMIT_MS / 1000} s` : figure(ms));
  const verdict = ({ met, outOfOrder }) => (met ? 'met' : `MISSED${outOfOrder ? `: ${outOfOrder} out of order` : ''}`);
  const rows = growth.map((row) => [
    `${brokerNames[row.broker]}: ${row.title}`,
    figure(row.size),
    cpu(row.smallMs),
    cpu(row.largeMs),
    row.ratio?.toFixed(2) ?? '',
    `${row.bound}, ${verdict(row)}`,
  ]);
  return `### Growth of a pool\n\nClient CPU in ms.\n\n${table(['', 'N', 'At N', 'At 10N', 'Ratio', 'Bound'], rows)}`;
}

function outboxTable({ outbox }) {
  const rows = outbox.map(({ broker, directRate, relayRate, directMs, relayMs }) => [
    brokerNames[broker],
    ...[directRate, relayRate].map(figure),
    (relayRate / directRate).toFixed(2),
    ...[directMs, relayMs].map(figure),
  ]);
  const head = ['', 'Direct sends a second', 'Relayed', 'Ratio', 'Send to listener, p50 ms', 'COMMIT to listener'];
  return `### The outbox\n\n100 B, persistent, with no group.\n\n${table(head, rows)}`;
}

function workloadTable(cells) {
  const clients = [...new Set(cells.map((cell) => cell.client))];
  const rows = [...new Set(cells.map(({ broker, message }) => `${broker}|${message}`))].map((key) => {
    const [broker, message] = key.split('|');
    const describe = (client) => {
      const cell = find(cells, broker, cells[0].workload, message, client);
      if (!cell) return '';
      const latency = cell.p50Ms === undefined ? [] : [cell.p50Ms, cell.p99Ms];
      return [cell.cpuMicros, cell.perSecond, cell.peakMegabytes, ...latency].map(figure).join(' / ');
    };
    return [`${brokerNames[broker]}, ${message}`, ...clients.map(describe)];
  });
  const units = `CPU µs a message / messages a second / peak MB${cells[0].p50Ms === undefined ? '' : ' / p50 ms / p99 ms'}`;
  return `### ${cells[0].workload}\n\n${units}.\n\n${table(['', ...clients], rows)}`;
}

/** Markdown. */
export function reportOf(results) {
  const { cells, machine, rounds, limits, growth, outbox } = results;
  const workloads = [...new Set(cells.map((cell) => cell.workload))];
  return [
    `Medians of ${rounds} rounds. ${machine}.`,
    ...(cells.length > 0 ? [ratioTable(results)] : []),
    ...(limits.length > 0 ? [limitsTable(results)] : []),
    ...workloads.map((workload) => workloadTable(cells.filter((cell) => cell.workload === workload))),
    ...(outbox.length > 0 ? [outboxTable(results)] : []),
    ...(growth.length > 0 ? [growthTable(results)] : []),
  ].join('\n\n');
}
