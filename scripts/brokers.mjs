// Starts the test brokers and keeps them up until SIGINT or SIGTERM. Usage: node scripts/brokers.mjs [file.json]
import { once } from 'node:events';
import { rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { loadLaunchers } from './launchers.mjs';

const file = resolve(process.argv[2] ?? join(tmpdir(), 'rhea-jms-brokers.json'));

const { launchBrokerSet } = await loadLaunchers();
const { descriptions, leftOut, stop } = await launchBrokerSet();
const signalled = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
try {
  for (const sentence of leftOut) console.warn(sentence);
  if (Object.keys(descriptions).length === 0) throw new Error('No broker could be started.');
  await writeFile(file, `${JSON.stringify(descriptions, null, 2)}\n`);
  for (const [name, { url }] of Object.entries(descriptions)) console.log(`${name}: ${url}`);
  console.log(`Run tests against these with RHEA_JMS_BROKERS=${file}`);
  await signalled;
  await rm(file, { force: true });
} finally {
  await stop();
}
