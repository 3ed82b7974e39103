import { setTimeout as sleep } from 'node:timers/promises';
import { InvalidDestinationError, queue } from 'rhea-jms';
import type { QueueInfo } from 'rhea-jms/admin';
import type { Call } from './commands';
import { NONE, waitingOf } from './tables';
import { print } from './terminal';
import { excerpt, jsonOf, table } from './text';

const INTERVAL_MS = 1000;
const KEPT_SAMPLES = 20;
/** The rate is taken over this many intervals, so that bursts do not make it jump. */
const RATE_INTERVALS = 5;
const BARS = '▁▂▃▄▅▆▇█';

interface Sample extends QueueInfo {
  readonly queue: string;
  /** `null` if it has no dead-letter queue of a usual name. */
  readonly deadLetters: number | null;
  /** The change of `depth`. `null` in the first sample. */
  readonly perSecond: number | null;
}

interface Watched {
  readonly name: string;
  readonly history: { readonly at: number; readonly depth: number }[];
}

/** Runs until Ctrl-C, or until the reader of its output leaves. */
export async function watch(call: Call): Promise<undefined> {
  const { operands, terminal, json, signal } = call;
  const queues = operands.map((name): Watched => ({ name, history: [] }));
  let drawn: { readonly lines: number; readonly width: number } | undefined;
  const redraw = (samples: readonly Sample[]) => {
    // The cursor cannot go back to a line that has scrolled away or wrapped.
    const lines = linesOf(samples, queues).slice(0, Math.max(1, (terminal.stdout.rows || 24) - 1));
    const width = (terminal.stdout.columns || 80) - 1;
    // A resized terminal wraps the old lines again, so we no longer know how many there are.
    const back = drawn ? (drawn.width === width ? `\x1b[${drawn.lines}F` : '\x1b[H\x1b[2J') : '';
    drawn = { lines: lines.length, width };
    return `${back}${lines.map((line) => `${line.slice(0, width)}\x1b[K\n`).join('')}\x1b[J`;
  };
  try {
    for (;;) {
      const next = performance.now() + INTERVAL_MS;
      const samples = await Promise.all(queues.map((watched) => sample(call, watched)));
      const text =
        terminal.stdout.isTTY && !json ? redraw(samples) : `${jsonOf({ time: new Date(), queues: samples })}\n`;
      if (!(await print(terminal, text))) return;
      await sleep(Math.max(0, next - performance.now()), undefined, { signal });
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

async function sample(call: Call, { name, history }: Watched): Promise<Sample> {
  const info = await call.admin.info(queue(name), { signal: call.signal });
  const now = { at: performance.now(), depth: info.depth };
  const since = history.at(-RATE_INTERVALS) ?? history[0];
  if (history.push(now) > KEPT_SAMPLES) history.shift();
  const perSecond = since ? Math.round(((now.depth - since.depth) / (now.at - since.at)) * 10_000) / 10 : null;
  return { queue: name, ...info, deadLetters: await deadLettersOf(call, name), perSecond };
}

/** The client's own dead-letter queue, or else the one that Artemis makes for an address. */
async function deadLettersOf({ admin, signal }: Call, name: string): Promise<number | null> {
  for (const dead of [`${name}.dead`, `DLQ.${name}`]) {
    try {
      return (await admin.info(queue(dead), { signal })).depth;
    } catch (error) {
      if (!(error instanceof InvalidDestinationError)) throw error;
    }
  }
  return null;
}

function linesOf(samples: readonly Sample[], queues: readonly Watched[]): string[] {
  const rows = samples.map((each, at) => [
    excerpt(each.queue, 40),
    String(each.depth),
    waitingOf(each, '≤'),
    String(each.consumers),
    String(each.deadLetters ?? NONE),
    each.perSecond === null ? NONE : `${each.perSecond > 0 ? '+' : ''}${each.perSecond}/s`,
    sparkline(queues[at]?.history.map(({ depth }) => depth) ?? []),
  ]);
  // The padding keeps the columns still while the numbers change.
  return table([['QUEUE', 'DEPTH ', 'WAITING', 'CONSUMERS', 'DEAD ', 'CHANGE   ', 'TREND'], ...rows]);
}

/** Scales from the lowest value to the highest, so that even a slow fall of a large backlog shows. */
function sparkline(values: readonly number[]): string {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => BARS[Math.round(((value - low) / (high - low || 1)) * (BARS.length - 1))]).join('');
}
