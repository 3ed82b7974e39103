import { parseArgs } from 'node:util';
import { ConfigurationError } from 'rhea-jms';

const options = {
  url: { type: 'string' },
  max: { type: 'string' },
  selector: { type: 'string' },
  to: { type: 'string' },
  replicas: { type: 'string' },
  json: { type: 'boolean' },
  yes: { type: 'boolean', short: 'y' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

type OwnOption = 'max' | 'selector' | 'to' | 'replicas';
const ownOptions: readonly OwnOption[] = ['max', 'selector', 'to', 'replicas'];

/** Each command's operands, of which those in square brackets may be left out, and the options that only some take. */
const syntax = {
  info: [['<queue>'], []],
  peek: [['<queue>'], ['max', 'selector']],
  send: [['<queue>', '[body]'], []],
  replay: [['<queue>'], ['max', 'selector', 'to']],
  purge: [['<queue>'], ['max', 'selector']],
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
  readonly to: string | undefined;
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
  if (operands.length < required.length || operands.length > wanted.length || operands[0] === '')
    throw usageError(`Write it as: rhea-jms ${command} ${wanted.join(' ')}.`);
  for (const option of ownOptions) {
    if (values[option] !== undefined && !allowed.includes(option)) throw usageError(`${command} takes no --${option}.`);
    // An unset shell variable must not turn a purge of some messages into a purge of all.
    if (values[option]?.trim() === '') throw usageError(`--${option} is empty.`);
  }
  const { url = env.AMQP_URL, selector, to, json = false, yes = false } = values;
  if (!url) throw usageError('Name the broker with --url, or with the variable AMQP_URL.');
  const [max, replicas] = [countOf('max', values.max), countOf('replicas', values.replicas)];
  return { command, operands, url, max, selector, to, replicas, json, yes };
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
