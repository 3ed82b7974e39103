export const brokerNames = { rabbitmq: 'RabbitMQ', artemis: 'Artemis' };

const clientNames = {
  cloudamqp: '@cloudamqp/amqp-client',
  'qpid-jms': 'Qpid JMS',
  'rhea-jms-no-copy': 'rhea-jms, copyBody: false',
  'rhea-jms-pool': 'rhea-jms, pool',
};

export function clientName(client) {
  return clientNames[client] ?? client;
}

/** Markdown. */
export function table(head, rows) {
  return [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

export function figure(value) {
  return Number(value.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 3 });
}
