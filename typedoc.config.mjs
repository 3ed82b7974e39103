import { readFileSync } from 'node:fs';
import { Converter, ReflectionKind } from 'typedoc';

const { name, exports } = JSON.parse(readFileSync(new URL('package.json', import.meta.url), 'utf8'));

/** Names each module as a user imports it, where TypeDoc would name it after its file. */
function nameModulesAsImported({ converter }) {
  converter.on(Converter.EVENT_RESOLVE_END, ({ project }) => {
    for (const entry of project.getChildrenByKind(ReflectionKind.Module))
      entry.name = entry.name === 'index' ? name : `${name}/${entry.name}`;
  });
}

/** @type {import('typedoc').TypeDocOptions} */
export default {
  // The built types are what users get, and they are far less to read than the source.
  entryPoints: Object.values(exports).flatMap((entry) => entry.import?.types ?? []),
  tsconfig: 'tsconfig.typedoc.json',
  // Signatures name a few types that are not exported. The first plugin gives those a page too.
  plugin: ['typedoc-plugin-missing-exports', nameModulesAsImported],
  internalModule: 'not exported',
  out: 'api-reference',
  readme: 'none',
  includeVersion: true,
  disableSources: true,
  excludeExternals: true,
  // `tsc --noEmit` checks the types.
  skipErrorChecking: true,
  treatWarningsAsErrors: true,
};
