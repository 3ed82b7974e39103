import { median } from './method.mjs';

const measures = { cpu: 'CPU', time: 'Time', rate: 'Rate' };
const figure = (value) => Number(value.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 3 });
const spread = (values, show) => `${show(median(values))} (${show(Math.min(...values))}–${show(Math.max(...values))})`;

function cellsOf({ label, by, unit, ours, against, theirs }) {
  if (theirs === undefined) return [label, '', measures[by], '', `${spread(ours, figure)} ${unit}`];
  const ratios = ours.map((value, round) => value / theirs[round]);
  const medians = `${figure(median(ours))} and ${figure(median(theirs))} ${unit}`;
  return [label, against, measures[by], spread(ratios, (ratio) => ratio.toFixed(2)), medians];
}

/** Markdown. A row has a sample of `ours` for each round, and most have one of `theirs`. */
export function tableOf(rows) {
  const head = ['Workload', 'Against', 'By', 'Ratio', 'Ours and theirs'];
  return [head, head.map(() => '---'), ...rows.map(cellsOf)].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
