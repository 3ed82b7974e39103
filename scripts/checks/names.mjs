import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { sourcesOf } from './sources.mjs';

/** The brokers' own folders, and the files that join them. */
const MAY_NAME_BROKERS =
  /^packages\/client\/src\/brokers\/((rabbitmq|artemis|activemq)\/|(broker-marks|conventions|detect|telemetry)\.ts$)/;
const BROKER = /rabbit|artemis|active_?mq|(?<![a-z])_?AMQ_/i;

/** Lists the client's code that names a broker outside that broker's folder, and classes that share a name. */
export function checkNames(root) {
  const problems = [];
  const classes = new Map();
  for (const file of sourcesOf(root)) {
    const source = ts.createSourceFile(file, readFileSync(join(root, file), 'utf8'), ts.ScriptTarget.Latest);
    const isNeutral = file.startsWith('packages/client/') && !MAY_NAME_BROKERS.test(file);
    const visit = (node) => {
      if (isNeutral && namesBroker(node)) {
        const { line } = source.getLineAndCharacterOfPosition(node.getStart(source));
        problems.push(`${file}:${line + 1} names a broker outside its folder: ${node.getText(source)}`);
        return;
      }
      if (ts.isClassLike(node) && node.name) {
        const name = node.name.text;
        if (classes.has(name)) problems.push(`${classes.get(name)} and ${file} each have a class ${name}`);
        classes.set(name, file);
      }
      ts.forEachChild(node, visit);
    };
    visit(source);
  }
  return problems;
}

/** A string with a space in it is advice for the user, which may name brokers as comments do. */
function namesBroker(node) {
  if (ts.isMemberName(node)) return BROKER.test(node.text);
  if (ts.isStringLiteralLike(node)) return !node.text.includes(' ') && BROKER.test(node.text);
  if (ts.isSwitchStatement(node)) return isFamily(node.expression);
  return ts.isBinaryExpression(node) && isComparison(node) && (isFamily(node.left) || isFamily(node.right));
}

const isFamily = (node) => (ts.isPropertyAccessExpression(node) ? node.name : node).text === 'family';
const isComparison = ({ operatorToken }) => /^[=!]==?$/.test(ts.tokenToString(operatorToken.kind));
