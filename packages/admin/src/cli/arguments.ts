import { parseArgs } from 'node:util';
import { ConfigurationError } from 'rhea-jms';

const options = {
  url: { type: 'string' },
  max: { type: 'string' },
  selector: { type: 'string' },
  id: { type: 'string' },
  to: { type: 'string' },
  body: { type: 'string' },
  waiting: { type: 'boolean' },
  watch: { type: 'boolean' },
  replicas: { type: 'string' },
  json: { type: 'boolean' },
  yes: { type: 'boolean', short: 'y' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

const ownOptions = ['max', 'selector', 'id', 'to', 'body', 'waiting', 'watch', 'replicas'] as const;
type OwnOption = (typeof ownOptions)[number];

/** For each command: its operands, with optional ones in square brackets, and the options that are specific to it. */
const syntax = {
  info: [['<queue>', '[queue…]'], ['watch']],
  peek: [['<queue>'], ['max', 'selector', 'id', 'waiting']],
  send: [['<queue>', '[body]'], []],
  replay: [['<queue>'], ['max', 'selector', 'id', 'to', 'body']],
  purge: [['<queue>'], ['max', 'selector', 'id']],
  unsubscribe: [['<subscription>'], []],
  pools: [['[pool]'], ['replicas']],
  pause: [['<pool>'], ['replicas']],
  resume: [['<pool>'], ['replicas']],
} satisfies Record<string, [string[], OwnOption[]]>;

export type CommandName = keyof typeof syntax;

export interface Invocation {
  readonly command: CommandName;
  readonly operands: readonly string[];
  readonly url: string;
  readonly max: number | undefined;
  readonly selector: string | undefined;
  readonly id: string | undefined;
  readonly to: string | undefined;
  readonly body: string | undefined;
  readonly waiting: boolean;
  readonly watch: boolean;
  readonly replicas: number | undefined;
  readonly json: boolean;
  readonly yes: boolean;
}

/** Throws `ConfigurationError` for a command line that cannot be carried out as it is written. */
export function parseCommandLine(args: string[], env: NodeJS.ProcessEnv): Invocation | 'help' | 'version' {
  const { values, positionals } = parse(args);
  const [name, ...operands] = positionals;
  if (values.help || name === 'help') return 'help';
  if (values.version) return 'version';
  if (name === undefined || !Object.hasOwn(syntax, name)) {
    const problem = name === undefined ? 'A command is missing.' : `Unknown command ${JSON.stringify(name)}.`;
    throw usageError(`${problem} The commands are: ${Object.keys(syntax).join(', ')}.`);
  }
  const command = name as CommandName;
  const [wanted, allowed]: [string[], OwnOption[]] = syntax[command];
  const required = wanted.filter((operand) => operand.startsWith('<'));
  const most = wanted.at(-1)?.endsWith('…]') ? operands.length : wanted.length;
  if (operands.length < required.length || operands.length > most || operands[0] === '')
    throw usageError(`Write it as: rhea-jms ${command} ${wanted.join(' ')}.`);
  for (const option of ownOptions) {
    if (values[option] !== undefined && !allowed.includes(option)) throw usageError(`${command} takes no --${option}.`);
    // An unset shell variable must not turn a purge of some messages into a purge of all.
    if (String(values[option]).trim() === '') throw usageError(`--${option} is empty.`);
  }
  const {
    url = env.AMQP_URL,
    selector,
    id,
    to,
    body,
    waiting = false,
    watch = false,
    json = false,
    yes = false,
  } = values;
  if (body !== undefined && id === undefined)
    throw usageError('--body needs the --id of the message that is to get it.');
  if (!url) throw usageError('Name the broker with --url, or with the variable AMQP_URL.');
  const [max, replicas] = [countOf('max', values.max), countOf('replicas', values.replicas)];
  return { command, operands, url, max, selector, id, to, body, waiting, watch, replicas, json, yes };
}

function parse(args: string[]) {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    const [firstSentence] = (error as Error).message.split(/\.\s|\.$/);
    throw usageError(`${firstSentence}.`);
  }
}

function countOf(option: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\s*0*[1-9]\d{0,14}\s*$/.test(text)) return Number(text);
  throw usageError(`--${option} must be a whole number from 1, not ${JSON.stringify(text)}.`);
}

export function usageError(problem: string): ConfigurationError {
  return new ConfigurationError(`${problem} See rhea-jms --help.`);
}
