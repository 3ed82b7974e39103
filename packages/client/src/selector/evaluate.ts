import type { MessageContent } from '../message/content';
import { compileIdentifier } from './identifiers';
import { compileLike } from './like';
import { parseSelector } from './parse';
import type { Expression } from './syntax';
import { calculate, compare, isNumeric, negate, type Value } from './values';

type Evaluator = (content: MessageContent) => Value;

/**
 * Makes the test for a JMS message selector, or throws an InvalidSelectorError that gives the position.
 * The test never throws. A blank selector matches every message.
 */
export function compileSelector(text: string): (content: MessageContent) => boolean {
  const evaluate = compile(parseSelector(text));
  return (content) => evaluate(content) === true;
}

function compile(expression: Expression): Evaluator {
  switch (expression.kind) {
    case 'literal':
      return () => expression.value;
    case 'identifier':
      return compileIdentifier(expression.name);
    case 'sign':
      return applying(expression.operand, (value) => {
        if (!isNumeric(value)) return null;
        return expression.negative ? negate(value) : value;
      });
    case 'arithmetic': {
      const first = compile(expression.first);
      const steps = expression.steps.map(([operator, operand]) => [operator, compile(operand)] as const);
      return (content) =>
        steps.reduce((result, [operator, operand]) => calculate(operator, result, operand(content)), first(content));
    }
    case 'and':
    case 'or':
      return junction(expression.kind === 'or', expression.operands.map(compile));
    case 'not':
      return applying(expression.operand, (value) => (value === null ? null : value !== true));
    case 'is-null':
      return applying(expression.operand, (value) => value === null);
    case 'compare': {
      const left = compile(expression.left);
      const right = compile(expression.right);
      return (content) => compare(expression.comparator, left(content), right(content));
    }
    case 'in':
      return applying(expression.operand, (value) =>
        typeof value === 'string' ? expression.members.has(value) : null,
      );
    case 'like': {
      const matches = compileLike(expression.pattern, expression.escape);
      return applying(expression.operand, (value) =>
        value === null ? null : typeof value === 'string' && matches(value),
      );
    }
  }
}

function applying(operand: Expression, operation: (value: Value) => Value): Evaluator {
  const evaluate = compile(operand);
  return (content) => operation(evaluate(content));
}

/**
 * One operand with the `decisive` value (true for OR, false for AND) decides the result, even if others are unknown.
 */
function junction(decisive: boolean, operands: readonly Evaluator[]): Evaluator {
  return (content) => {
    let unknown = false;
    for (const operand of operands) {
      const value = operand(content);
      if (value === null) unknown = true;
      else if ((value === true) === decisive) return decisive;
    }
    return unknown ? null : !decisive;
  };
}
