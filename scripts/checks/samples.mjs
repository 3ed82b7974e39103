import { join } from 'node:path';
import ts from 'typescript';
import { pagesOf, readPage } from './pages.mjs';

/** Lists the type errors in the manual's TypeScript blocks. Each is compiled as a module of its own, against dist/. */
export function checkSamples(root) {
  const samples = new Map();
  for (const page of pagesOf(root)) {
    for (const { language, line, code } of readPage(join(root, page)).blocks) {
      if (language === 'ts' || language === 'typescript')
        samples.set(join(root, `${page}.${line}.mts`), { page, line, code });
    }
  }

  const options = {
    target: ts.ScriptTarget.ES2022,
    lib: ['lib.es2023.d.ts', 'lib.esnext.disposable.d.ts'],
    module: ts.ModuleKind.NodeNext,
    types: ['node'],
    strict: true,
    experimentalDecorators: true,
    skipLibCheck: true,
    noEmit: true,
  };
  const host = ts.createCompilerHost(options);
  host.getCurrentDirectory = () => root;
  host.readFile = (path) => samples.get(path)?.code ?? ts.sys.readFile(path);
  // A sample may also import what the integration tests have, such as zod or the OpenTelemetry SDK.
  const besideTests = join(root, 'integration-tests/sample.mts');
  host.resolveModuleNameLiterals = (literals, path, _reference, _options, source) =>
    literals.map((literal) => {
      const mode = ts.getModeForUsageLocation(source, literal, options);
      const from = (place) => ts.resolveModuleName(literal.text, place, options, host, undefined, undefined, mode);
      const found = from(path);
      return found.resolvedModule || !samples.has(path) ? found : from(besideTests);
    });

  return ts.getPreEmitDiagnostics(ts.createProgram([...samples.keys()], options, host)).map((diagnostic) => {
    const { file, start, messageText } = diagnostic;
    const text = ts.flattenDiagnosticMessageText(messageText, '\n');
    const sample = samples.get(file?.fileName);
    if (!sample) return `${file?.fileName ?? 'tsc'}: ${text}`;
    return `${sample.page}:${sample.line + file.getLineAndCharacterOfPosition(start).line}: ${text}`;
  });
}
