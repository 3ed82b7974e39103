// Runs some of the project's own checks. `api` and `samples` read dist/, so build first.
import { parseArgs } from 'node:util';
import { checkApi } from './checks/api.mjs';
import { checkImports } from './checks/imports.mjs';
import { checkLinks } from './checks/links.mjs';
import { checkNames } from './checks/names.mjs';
import { checkSamples } from './checks/samples.mjs';
import { root } from './workspace.mjs';

const checks = { imports: checkImports, names: checkNames, api: checkApi, samples: checkSamples, links: checkLinks };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { update: { type: 'boolean' }, root: { type: 'string', default: root } },
});
if (!positionals.every((name) => Object.hasOwn(checks, name))) {
  console.error(`Usage: node scripts/check.mjs [${Object.keys(checks).join('] [')}] [--update] [--root folder]`);
  process.exit(2);
}

const chosen = positionals.length > 0 ? positionals : Object.keys(checks);
const problems = chosen.flatMap((name) => checks[name](values.root, values));
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
