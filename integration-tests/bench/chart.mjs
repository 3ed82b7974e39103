import { resultOf } from './summary.mjs';
import { clientName, figure } from './tables.mjs';

const ROW = 18;
const BARS_AT = 190;
const LONGEST_BAR = 370;
const TITLE = 'Client CPU a message on RabbitMQ, in µs. Shorter is better.';

const groups = [
  ['Send, 100 B', 'small', 'send'],
  ['Consume, 100 B', 'small', 'consume'],
  ['Send, 1 MiB', 'large', 'send'],
  ['Consume, 1 MiB', 'large', 'consume'],
  ['Request and reply, in a new process', 'request', 'request'],
];

/** An SVG. Each group of bars has its own scale. */
export function chartOf(results) {
  const shapes = [`<text x="12" y="24" font-size="15" font-weight="bold">${TITLE}</text>`];
  let y = 30;
  for (const [title, name, task] of groups) {
    const cells = Object.entries(resultOf(results, name, 'rabbitmq')?.[task] ?? {});
    const bars = cells.filter(([client]) => task === 'send' || client !== 'rhea-jms-no-copy');
    if (bars.length === 0) continue;
    const longest = Math.max(...bars.map(([, { cpuMicros }]) => cpuMicros));
    y += ROW + 8;
    shapes.push(`<text x="12" y="${y}" font-weight="bold">${title}</text>`);
    for (const [client, { cpuMicros }] of bars) {
      y += ROW;
      const width = Math.round((cpuMicros / longest) * LONGEST_BAR);
      const colour = client.startsWith('rhea-jms') ? '#1f6feb' : '#9aa4af';
      shapes.push(
        `<text x="${BARS_AT - 8}" y="${y}" text-anchor="end">${clientName(client)}</text>`,
        `<rect x="${BARS_AT}" y="${y - 12}" width="${width}" height="14" fill="${colour}"/>`,
        `<text x="${BARS_AT + width + 6}" y="${y}">${figure(cpuMicros)}</text>`,
      );
    }
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="620" height="${y + ROW}" font-family="sans-serif" font-size="13" role="img">`,
    `<title>${TITLE}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...shapes,
    '</svg>\n',
  ].join('\n');
}
