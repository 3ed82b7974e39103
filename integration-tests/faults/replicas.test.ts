import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, closeSync, mkdtempSync, openSync, readSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ConnectionFactory, queue } from 'rhea-jms';
import { expect, onTestFinished, test } from 'vitest';
import { randomFrom, range } from '../../packages/testing/test/numbers';
import { startPool } from '../src/kit/pools';
import { proxyTo } from '../src/kit/proxies';
import { fill } from '../src/kit/sending';
import { launchArtemis, launchRabbitMq, launchRabbitMqCluster } from '../src/launchers';
import { SEED, shuffled } from './fault-run';
import { writeFigures } from './figures';

const SCALE = Number(process.env.RHEA_JMS_SCALE ?? 1);
const [REPLICAS, GROUPS, PARTITIONS] = [5, 200, 12];
const MESSAGES = GROUPS * Math.ceil((100_000 * SCALE) / GROUPS);
/** The sender stays this far ahead, so that faults meet sends too. */
const BACKLOG = 5 * GROUPS;
const patiently = { timeout: 180_000, interval: 50 };
const program = fileURLToPath(new URL('replica.mjs', import.meta.url));

/** Follows the replicas' journal, and judges each listener as it begins. */
function judge(journal) {
  const file = openSync(journal, 'a+');
  onTestFinished(() => closeSync(file));
  const chunk = Buffer.alloc(2 ** 20);
  const [done, running, killed] = [new Set(), new Map(), new Set()];
  const verdict = { repeats: 0, aheadAcrossALoss: 0, reported: {}, violations: [] };
  const overlapped = new Set();
  let [position, rest, losing] = [0, '', false];

  function began(pid, n) {
    const other = running.get(n % GROUPS);
    if (other && !other.aborted && !killed.has(other.pid)) overlapped.add(other);
    running.set(n % GROUPS, { pid, n });
    if (done.has(n)) verdict.repeats++;
    if (n < GROUPS || done.has(n - GROUPS)) return;
    if (losing) verdict.aheadAcrossALoss++;
    else verdict.violations.push(`${n} ran ahead of its group`);
  }

  function follow([event, pid, detail]) {
    const n = Number(detail);
    const run = [running.get(n % GROUPS), ...overlapped].find((each) => each?.pid === pid && each.n === n);
    if (event === 'began') began(pid, n);
    else if (event === 'fault') losing = detail === 'lossy';
    else if (event === 'killed') killed.add(pid);
    else if (event === 'reported') verdict.reported[detail] = (verdict.reported[detail] ?? 0) + 1;
    else if (event === 'aborted') Object.assign(run ?? {}, { aborted: true });
    else {
      if (event === 'done') done.add(n);
      if (overlapped.delete(run) && !run.aborted) verdict.violations.push(`${n} overlapped its group with no abort`);
      if (running.get(n % GROUPS) === run) running.delete(n % GROUPS);
    }
  }

  /** Reads what is new, and says how many messages are done. */
  function progress() {
    for (let size = 1; size > 0; position += size) {
      size = readSync(file, chunk, 0, chunk.length, position);
      const lines = (rest + chunk.toString('latin1', 0, size)).split('\n');
      rest = lines.pop();
      for (const line of lines) follow(line.split(' '));
    }
    return done.size;
  }
  return { progress, verdict };
}

async function rabbitMqCluster() {
  const cluster = await launchRabbitMqCluster();
  onTestFinished(() => cluster[Symbol.asyncDispose]());
  return { nodes: cluster.nodes, toLose: () => cluster.leaderOf('unlimited.ledger.partition.0') };
}

async function artemis() {
  const broker = await launchArtemis();
  onTestFinished(() => broker.stop());
  return { nodes: [broker], toLose: async () => broker };
}

test.for([
  ['three RabbitMQ nodes', rabbitMqCluster],
  ['Artemis', artemis],
] as const)('%s: five replicas lose nothing, and keep each group in order', async ([title, launch]) => {
  const { nodes, toLose } = await launch();
  const directory = mkdtempSync(join(tmpdir(), 'rhea-jms-replicas-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const journal = join(directory, 'journal');
  const { progress, verdict } = judge(journal);
  const note = (line) => appendFileSync(journal, `${line}\n`);
  const [random, crashes, began] = [randomFrom(SEED), [], performance.now()];
  const urlsFrom = (first) => nodes.map((_, index) => nodes[(first + index) % nodes.length].url);

  async function start(index) {
    const settings = JSON.stringify({ url: urlsFrom(index), partitions: PARTITIONS, journal });
    const child = spawn(process.execPath, [program, settings], { stdio: ['pipe', 'pipe', 'inherit'] });
    child.once('exit', (code) => (child.killed && !code) || crashes.push(`A replica exited with ${code}`));
    onTestFinished(() => void child.kill('SIGKILL'));
    await once(child.stdout, 'data', { signal: AbortSignal.timeout(patiently.timeout) });
    return child;
  }
  const replicas = await Promise.all(range(REPLICAS).map(start));

  const ledger = queue('unlimited.ledger', { declare: true, partitions: PARTITIONS });
  const factory = new ConnectionFactory({ url: urlsFrom(0), sendTimeoutMs: patiently.timeout });
  await using context = await factory.createContext();
  context.connection.setExceptionListener(() => {});
  const send = (n) =>
    context.send(ledger, { n }, { groupId: `customer-${n % GROUPS}` }).catch((error) => {
      if (error.code === 'ILLEGAL_STATE') throw error;
      return send(n);
    });
  let [sent, allowed] = [0, 0];
  const sending = (async () => {
    for (; sent < MESSAGES; sent += GROUPS) {
      await expect.poll(() => sent < allowed && sent - progress() < BACKLOG, patiently).toBe(true);
      await Promise.all(range(GROUPS, sent).map(send));
    }
  })();
  sending.catch(() => {});

  async function replace(signal) {
    const index = random(REPLICAS);
    if (signal === 'SIGKILL') note(`killed ${replicas[index].pid}`);
    replicas[index].kill(signal);
    await once(replicas[index], 'exit');
    replicas[index] = await start(index);
  }
  async function loseNode(node) {
    await node.kill('SIGKILL');
    // The other two must carry the messages before it returns.
    if (nodes.length > 1) await expect.poll(progress, patiently).toBeGreaterThanOrEqual(allowed);
    await node.restart();
  }
  const times = (count, ...fault) => range(Math.ceil(count * SCALE)).map(() => fault);
  const plan = [
    ...times(20, 'restart', 'clean', () => replace('SIGTERM')),
    ...times(15, 'SIGKILL to a replica', 'lossy', () => replace('SIGKILL')),
    ...times(2, 'SIGKILL to a node', 'lossy', loseNode),
  ];

  // Each fault has a stretch of the messages to itself, so that a clean one is not excused by the loss before it.
  const faults = {};
  for (const [index, [name, kind, fault]] of shuffled(plan, random).entries()) {
    // Finding a leader takes longer than the stretch may last.
    const node = fault === loseNode && (await toLose());
    const from = allowed;
    allowed = GROUPS * Math.round(((index + 1) / plan.length) * (MESSAGES / GROUPS));
    await expect.poll(progress, patiently).toBeGreaterThan(from + GROUPS / 2);
    note(`fault 0 ${kind}`);
    await fault(node);
    faults[name] = (faults[name] ?? 0) + 1;
    await expect.poll(progress, patiently).toBeGreaterThanOrEqual(allowed);
    note('fault 0 none');
  }
  await sending;

  const lost = MESSAGES - progress();
  const seconds = Math.round((performance.now() - began) / 1000);
  const report = {
    messages: MESSAGES,
    faults,
    lost,
    ...verdict,
    violations: verdict.violations.slice(0, 5),
    crashes,
    seconds,
  };
  if (process.env.RHEA_JMS_SCALE || process.env.RHEA_JMS_SEED) console.log(title, JSON.stringify(report));
  else writeFigures('replicas', title, report);
  expect(report).toMatchObject({ lost: 0, violations: [], crashes: [] });
});

test('during a memory alarm, which only consumers can end, a replica can reconnect and another can start', async () => {
  const broker = await launchRabbitMq();
  onTestFinished(() => broker.stop());
  const ledger = queue('ledger', { declare: true, partitions: 3 });
  await fill(broker, ledger, 60, { optionsOf: (n) => ({ groupId: `customer-${n % 6}` }) });
  const proxy = await proxyTo(broker, { record: false });
  const rateLimit = { max: 1000, perMs: 1000 };
  const first = await startPool(proxy, ledger, { name: 'ledger', remoteControl: true, rateLimit, start: false });
  await broker.admin.raiseMemoryAlarm();
  await new Promise((resolve) => first.connection.once('interrupted', resolve) && proxy.cut());
  await first.connection.start();
  await first.untilHandled(60);
  await first.connection.close();

  await broker.admin.clearMemoryAlarm();
  await fill(broker, ledger, 60);
  await broker.admin.raiseMemoryAlarm();
  const second = await startPool(broker, ledger);
  await second.untilHandled(60);
  await broker.admin.clearMemoryAlarm();
});
