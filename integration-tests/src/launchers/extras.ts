import { requirePrograms } from './programs';

// These run as local processes even where Docker answers.
const EXTRAS = {
  rabbitMqCluster: { name: 'The RabbitMQ cluster', programs: ['micromamba', 'openssl'] },
  artemisCluster: { name: 'The Artemis cluster', programs: ['java', 'javac', 'mvn', 'openssl'] },
  javaPeer: { name: 'The Java peer', programs: ['java', 'javac', 'mvn'] },
  pgBouncer: { name: 'PgBouncer', programs: ['apt-get', 'dpkg'] },
  nodeVersions: { name: 'The install on Node 20 and 24', programs: ['micromamba'] },
} as const;

type Extra = keyof typeof EXTRAS;

function whatToInstall(extra: Extra): string | undefined {
  try {
    requirePrograms(...EXTRAS[extra].programs);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** Whether the programs are there for something that tests launch themselves. */
export function canLaunch(extra: Extra): boolean {
  return whatToInstall(extra) === undefined;
}

export function missingExtras(): { name: string; remedy: string }[] {
  return (Object.keys(EXTRAS) as Extra[]).flatMap((extra) => {
    const remedy = whatToInstall(extra);
    return remedy ? [{ name: EXTRAS[extra].name, remedy }] : [];
  });
}
