import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import ts from 'typescript';

const printer = ts.createPrinter({ removeComments: true, newLine: ts.NewLineKind.LineFeed });

/** Lists what is wrong with the built types, and where api/ differs from them. `update` rewrites api/ instead. */
export function checkApi(root, { update = false } = {}) {
  const { name, exports, peerDependencies = {} } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  return Object.entries(exports).flatMap(([subpath, conditions]) => {
    if (!conditions.import) return [];
    const entry = name + subpath.slice(1);
    const path = join(root, conditions.import.types);
    if (!existsSync(path)) return `${conditions.import.types} is missing. Run: npm run build`;
    const types = ts.createSourceFile(path, readFileSync(path, 'utf8'), ts.ScriptTarget.Latest, true);
    const faults = [...undocumented(types), ...usesOfAny(types), ...foreignImports(types, name, peerDependencies)];
    const problems = faults.map((fault) => `${entry}: ${fault}`);

    const file = `api/${basename(path, '.d.ts')}.api.md`;
    const report = reportOf(entry, types);
    if (update) {
      mkdirSync(join(root, 'api'), { recursive: true });
      writeFileSync(join(root, file), report);
    }
    const recorded = existsSync(join(root, file)) ? readFileSync(join(root, file), 'utf8') : '';
    if (recorded === report) return problems;
    const heading = `${file} differs from the build. If the change is meant, run: npm run api:update`;
    return [...problems, [heading, ...changedLines(recorded, report)].join('\n')];
  });
}

function nameOf(node) {
  if (ts.isVariableStatement(node)) return node.declarationList.declarations[0].name.getText();
  return ts.isConstructorDeclaration(node) ? 'constructor' : node.name?.getText();
}

function declarationsOf(types) {
  return types.statements.filter((statement) => nameOf(statement) !== undefined);
}

/** Maps each exported declaration's name to its entry in the export list, such as `type Session`. */
function exportsOf(types) {
  const specifiers = types.statements.filter(ts.isExportDeclaration).flatMap((list) => list.exportClause.elements);
  return new Map(specifiers.map((each) => [(each.propertyName ?? each.name).text, each.getText()]));
}

function hasDoc(node) {
  return ts.getJSDocCommentsAndTags(node).some((doc) => ts.isJSDoc(doc) && doc.comment);
}

function isPublic(member) {
  const hidden = ts.getCombinedModifierFlags(member) & ts.ModifierFlags.NonPublicAccessibilityModifier;
  return !hidden && !nameOf(member)?.startsWith('#');
}

/** Members of what is not exported count too, since users meet them by inheritance or as results. */
function* undocumented(types) {
  const exported = exportsOf(types);
  for (const declaration of declarationsOf(types)) {
    const name = nameOf(declaration);
    if (exported.has(name) && !hasDoc(declaration)) yield `${name} has no TSDoc`;
    for (const member of declaration.members ?? []) {
      if (isPublic(member) && !hasDoc(member)) yield `${name}.${nameOf(member) ?? member.getText()} has no TSDoc`;
    }
  }
}

function usesOfAny(types) {
  const hasAny = (node) => node.kind === ts.SyntaxKind.AnyKeyword || ts.forEachChild(node, hasAny);
  return declarationsOf(types)
    .filter(hasAny)
    .map((declaration) => `${nameOf(declaration)} uses any`);
}

/** An entry point may name Node's types, the client's, and those of the peer that it is named after. */
function foreignImports(types, client, peers) {
  const isOwnPeer = (name) => name in peers && name.startsWith(`@${basename(types.fileName, '.d.ts')}/`);
  return ts
    .preProcessFile(types.text)
    .importedFiles.filter(
      ({ fileName }) => !fileName.startsWith('node:') && fileName !== client && !isOwnPeer(fileName),
    )
    .map(({ fileName }) => `its types import ${fileName}`);
}

function reportOf(entry, types) {
  const print = (node) => printer.printNode(ts.EmitHint.Unspecified, node, types);
  const exported = exportsOf(types);
  const noteOn = (name) => {
    if (!exported.has(name)) return 'not exported';
    return `export { ${exported.get(name)} }`;
  };
  const declarations = declarationsOf(types)
    .sort((a, b) => nameOf(a).localeCompare(nameOf(b), 'en'))
    .map((declaration) => `// ${noteOn(nameOf(declaration))}\n${print(declaration)}`);
  const body = [...types.statements.filter(ts.isImportDeclaration).map(print), ...declarations].join('\n\n');
  return `# ${entry}\n\nWritten from the built types by \`npm run api:update\`.\n\n\`\`\`ts\n${body}\n\`\`\`\n`;
}

function changedLines(before, after) {
  const onlyIn = (text, other, sign) => {
    const others = new Set(other.split('\n'));
    return text.split('\n').flatMap((line) => (others.has(line) ? [] : `  ${sign} ${line}`));
  };
  return [...onlyIn(before, after, '-'), ...onlyIn(after, before, '+')].slice(0, 40);
}
