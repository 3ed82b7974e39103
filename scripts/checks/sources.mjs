import { readdirSync } from 'node:fs';
import { join } from 'node:path';

/** The source files of all packages, as paths from the root. */
export function sourcesOf(root) {
  return readdirSync(join(root, 'packages')).flatMap((name) =>
    readdirSync(join(root, 'packages', name, 'src'), { recursive: true })
      .filter((file) => file.endsWith('.ts'))
      .sort()
      .map((file) => `packages/${name}/src/${file}`),
  );
}
