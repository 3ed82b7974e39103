import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { assetPath } from './assets';
import { cached, INSTALL_TIMEOUT_MS } from './cache';
import { requirePrograms, run } from './programs';

export interface JavaOptions {
  /** In place of the `broker.version` of the project's pom. */
  readonly version?: string;
}

async function fingerprint(files: string[]): Promise<string> {
  const hash = createHash('sha256');
  for (const file of files) hash.update(await readFile(file));
  return hash.digest('hex').slice(0, 12);
}

/** Fetches the libraries of java/<project> and compiles it, once, and gives the JVM arguments that run its classes. */
export async function installJava(project: string, options: JavaOptions = {}): Promise<string[]> {
  const { version } = options;
  const title = version ? `${project}-${version}` : project;
  requirePrograms('java', 'javac', 'mvn');
  const source = assetPath(`java/${project}`);
  const pom = join(source, 'pom.xml');
  const names = (await readdir(source)).filter((name) => name.endsWith('.java')).sort();
  const files = names.map((name) => join(source, name));

  const libraries = await cached(`${title}-jars-${await fingerprint([pom])}`, 'maven', (directory) => {
    const args = ['-B', '-q', '-f', pom, 'dependency:copy-dependencies', `-DoutputDirectory=${directory}`];
    if (version) args.push(`-Dbroker.version=${version}`);
    return run({ program: 'mvn', args }, INSTALL_TIMEOUT_MS);
  });
  const jars = join(libraries, '*');
  const classes = await cached(`${title}-classes-${await fingerprint([pom, ...files])}`, 'javac', (directory) => {
    return run({ program: 'javac', args: ['--release', '17', '-proc:none', '-cp', jars, '-d', directory, ...files] });
  });

  const tuning = ['-Xms64m', '-Xmx1g', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'];
  // Without the last of these a killed JVM leaves a file in the temporary directory.
  return ['-cp', classes + delimiter + jars, '-Dfile.encoding=UTF-8', ...tuning, '-XX:-UsePerfData'];
}
