#!/usr/bin/env node
import { run } from './run';

// Other users of the machine can list a command line, and --url may hold a password.
process.title = 'rhea-jms';

const interruption = new AbortController();
// The handlers run once, so a second signal ends the process at once.
for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => interruption.abort());

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const { argv, stdin, stdout, stderr, env } = process;
void run(argv.slice(2), { stdin, stdout, stderr, env, signal: interruption.signal }).then((status) => {
  process.exitCode = status;
});
