import { errorText } from '@rhea-jms/flow';
import { ConnectionFactory, type JmsError } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { version } from '../../../../package.json';
import { type Invocation, parseCommandLine } from './arguments';
import { commands, type Output } from './commands';
import { help } from './help';
import type { Terminal } from './terminal';
import { jsonOf, printable } from './text';

/** The most that RabbitMQ can be set to take. An operator must be able to see what consumers have refused as too large. */
const MAX_MESSAGE_BYTES = 512 * 1024 * 1024;

const status = { done: 0, failed: 1, usage: 2, noAccess: 3, notFound: 4, interrupted: 130 } as const;

/** Carries out one command line, and gives its exit code. It never rejects. */
export async function run(args: string[], terminal: Terminal): Promise<number> {
  const { stdout, stderr, env, signal } = terminal;
  let invocation: Invocation | undefined;
  let connected = false;
  try {
    const parsed = parseCommandLine(args, env);
    if (typeof parsed === 'string') {
      stdout.write(parsed === 'help' ? help : `${version}\n`);
      return status.done;
    }
    invocation = parsed;
    const factory = new ConnectionFactory({ url: parsed.url, reconnect: false, maxMessageBytes: MAX_MESSAGE_BYTES });
    const connection = await factory.createConnection({ signal });
    connected = true;
    // An error that matters also fails the running command, which reports it.
    connection.setExceptionListener(() => {});
    let output: Output | undefined;
    try {
      const admin = await createAdmin(connection);
      output = await commands[parsed.command]({ ...parsed, connection, admin, terminal, signal });
    } finally {
      await connection.close();
    }
    if (output) stdout.write(`${parsed.json ? jsonOf(output.json) : output.lines.join('\n')}\n`);
    return status.done;
  } catch (error) {
    const problem = signal.aborted && (error as JmsError).code === 'ABORTED' ? 'Interrupted.' : errorText(error);
    stderr.write(`rhea-jms: ${printable(problem ?? '')}\n`);
    return signal.aborted ? status.interrupted : statusOf(error as JmsError, invocation, connected);
  }
}

function statusOf(
  { code, condition, cause }: JmsError,
  invocation: Invocation | undefined,
  connected: boolean,
): number {
  if (code === 'INVALID_OPTION' || code === 'INVALID_SELECTOR') return status.usage;
  if (!connected || code === 'CONNECTION' || code === 'SECURITY') return status.noAccess;
  if (code === 'TIMEOUT' && ['pools', 'pause', 'resume'].includes(invocation?.command ?? '')) return status.notFound;
  // If the error has a cause, what is missing is the source of some dead letters, and others may have been replayed.
  return condition === 'amqp:not-found' && cause === undefined ? status.notFound : status.failed;
}
