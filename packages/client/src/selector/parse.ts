import { InvalidSelectorError } from '../message/errors';
import { headerTypeOf } from './identifiers';
import { readNumber } from './number-literal';
import {
  type Comparator,
  type Expression,
  maxSelectorDepth,
  maxSelectorLength,
  type Operator,
  syntaxError,
} from './syntax';
import { type Token, tokenize } from './tokens';

/** A blank selector means none, which is to say TRUE. */
export function parseSelector(text: string): Expression {
  if (typeof text !== 'string') throw new InvalidSelectorError('A selector must be a string.');
  if (text.length > maxSelectorLength) {
    throw new InvalidSelectorError(`The selector has ${text.length} characters. The limit is ${maxSelectorLength}.`);
  }
  return text.trim() === '' ? { kind: 'literal', value: true, at: 0 } : new Parser(text).selector();
}

type Type = 'a condition' | 'a number' | 'a string' | 'NULL';

/** What an expression gives, unless that depends on the message. */
function typeOf(expression: Expression): Type | undefined {
  if (expression.kind === 'identifier') return undefined;
  if (expression.kind === 'sign' || expression.kind === 'arithmetic') return 'a number';
  if (expression.kind !== 'literal' || typeof expression.value === 'boolean') return 'a condition';
  if (expression.value === null) return 'NULL';
  return typeof expression.value === 'string' ? 'a string' : 'a number';
}

/**
 * Like `typeOf`, but also knows the types of headers. A sum of properties has no known type, since `+` joins strings on
 * Artemis.
 */
function comparedTypeOf(expression: Expression): Type | undefined {
  if (expression.kind === 'identifier') return headerTypeOf(expression.name);
  const mayJoin =
    expression.kind === 'arithmetic' &&
    typeOf(expression.first) === undefined &&
    expression.steps.every(([operator]) => operator === '+');
  return mayJoin ? undefined : typeOf(expression);
}

/** Recursive descent, with one method for each level of precedence, from the loosest down. */
class Parser {
  readonly #text: string;
  readonly #tokens: readonly Token[];
  #index = 0;
  #depth = 0;

  constructor(text: string) {
    this.#text = text;
    this.#tokens = tokenize(text);
  }

  selector(): Expression {
    const expression = this.#or();
    if (this.#next.kind !== 'end') this.#expected('AND, OR or the end');
    return this.#condition(expression);
  }

  #or(): Expression {
    return this.#junction('or', () => this.#junction('and', () => this.#not()));
  }

  #junction(kind: 'and' | 'or', operand: () => Expression): Expression {
    const first = operand();
    const operands = [first];
    while (this.#take(kind.toUpperCase())) operands.push(operand());
    if (operands.length === 1) return first;
    return { kind, operands: operands.map((each) => this.#condition(each)), at: first.at };
  }

  #not(): Expression {
    const { at } = this.#next;
    if (!this.#take('NOT')) return this.#predicate();
    return { kind: 'not', operand: this.#condition(this.#nested(at, () => this.#not())), at };
  }

  #predicate(): Expression {
    const operand = this.#sum();
    const comparator = this.#take<Comparator>('=', '<>', '<', '<=', '>', '>=');
    if (comparator) return this.#comparison(comparator, operand, this.#sum());
    const is = this.#take('IS');
    const negated = this.#take('NOT') !== undefined;
    if (!is && this.#take('BETWEEN')) return this.#between(operand, negated);
    let test: Expression;
    if (is) test = this.#isNull(operand);
    else if (this.#take('IN')) test = this.#in(operand);
    else if (this.#take('LIKE')) test = this.#like(operand);
    else return negated ? this.#expected('BETWEEN, IN or LIKE') : operand;
    return negated ? { kind: 'not', operand: test, at: test.at } : test;
  }

  #comparison(comparator: Comparator, left: Expression, right: Expression): Expression {
    for (const side of [left, right]) {
      if (typeOf(side) === 'NULL') this.#fail(side.at, 'nothing compares with NULL; write IS NULL or IS NOT NULL');
      if (comparator !== '=' && comparator !== '<>') this.#typed(side, 'a number', '; only numbers have an order');
    }
    const [first, second] = [left, right].map(comparedTypeOf);
    if (first && second && first !== second)
      this.#fail(left.at, `${first} never equals ${second}${this.#hint(first === 'a number' ? left : right)}`);
    this.#checkDeliveryMode(left, right);
    return { kind: 'compare', comparator, left, right, at: left.at };
  }

  #checkDeliveryMode(left: Expression, right: Expression): void {
    if (left.kind !== 'identifier' || left.name !== 'JMSDeliveryMode' || right.kind !== 'literal') return;
    const meant = String(right.value)
      .toUpperCase()
      .replace(/^NON[- ]?P/, 'NON_P');
    if (meant !== right.value && /^(NON_)?PERSISTENT$/.test(meant)) this.#fail(right.at, `write '${meant}'`);
  }

  #between(operand: Expression, negated: boolean): Expression {
    const low = this.#comparison(negated ? '<' : '>=', operand, this.#sum());
    this.#require('AND');
    const high = this.#comparison(negated ? '>' : '<=', operand, this.#sum());
    return { kind: negated ? 'or' : 'and', operands: [low, high], at: operand.at };
  }

  #isNull(operand: Expression): Expression {
    this.#require('NULL');
    const hint = this.#hint(operand);
    if (hint) this.#fail(operand.at, `expected the name of a property before IS${hint}`);
    return { kind: 'is-null', operand, at: operand.at };
  }

  #in(operand: Expression): Expression {
    if (operand.kind !== 'identifier')
      this.#fail(operand.at, `expected the name of a property before IN${this.#hint(operand)}`);
    this.#textual(operand);
    this.#require('(');
    const members = new Set<string>();
    do members.add(this.#string('; IN takes only strings, so compare other values with = and OR'));
    while (this.#take(','));
    if (!this.#take(')')) this.#expected(', or )');
    return { kind: 'in', operand, members, at: operand.at };
  }

  #like(operand: Expression): Expression {
    const like = { kind: 'like', operand: this.#textual(operand), pattern: this.#string() } as const;
    if (!this.#take('ESCAPE')) return { ...like, at: operand.at };
    const { at } = this.#next;
    const character = this.#string();
    if (character.length !== 1) this.#fail(at, 'ESCAPE takes exactly one character');
    return { ...like, escape: character, at: operand.at };
  }

  #sum(): Expression {
    return this.#arithmetic(['+', '-'], () => this.#arithmetic(['*', '/', '%'], () => this.#signed()));
  }

  #arithmetic(operators: Operator[], operand: () => Expression): Expression {
    const first = operand();
    const steps: [Operator, Expression][] = [];
    for (let operator = this.#take(...operators); operator; operator = this.#take(...operators)) {
      this.#typed(first, 'a number');
      steps.push([operator, this.#typed(operand(), 'a number')]);
    }
    return steps.length === 0 ? first : { kind: 'arithmetic', first, steps, at: first.at };
  }

  #signed(): Expression {
    const { at } = this.#next;
    const sign = this.#take('+', '-');
    const negative = sign === '-';
    if (this.#next.kind === 'number') {
      const value = readNumber(this.#advance().text, negative);
      return typeof value === 'string' ? this.#fail(at, value) : { kind: 'literal', value, at };
    }
    if (!sign) return this.#primary();
    const operand = this.#nested(at, () => this.#signed());
    return { kind: 'sign', negative, operand: this.#typed(operand, 'a number'), at };
  }

  #primary(): Expression {
    const { kind, at } = this.#next;
    if (kind === 'identifier') return { kind, name: this.#advance().text, at };
    if (kind === 'string') return { kind: 'literal', value: this.#advance().text, at };
    const constant = this.#take('TRUE', 'FALSE', 'NULL');
    if (constant) return { kind: 'literal', value: constant === 'NULL' ? null : constant === 'TRUE', at };
    if (!this.#take('(')) this.#expected(`a name, a value or (${this.#hintAt(at)}`);
    const inner = this.#nested(at, () => this.#or());
    this.#require(')');
    return inner;
  }

  #nested(at: number, parse: () => Expression): Expression {
    if (++this.#depth > maxSelectorDepth) this.#fail(at, `it nests deeper than the limit of ${maxSelectorDepth}`);
    const expression = parse();
    this.#depth--;
    return expression;
  }

  #condition(expression: Expression): Expression {
    return typeOf(expression) === 'NULL' ? expression : this.#typed(expression, 'a condition');
  }

  #textual(expression: Expression): Expression {
    if (expression.kind === 'identifier' && headerTypeOf(expression.name) === 'a number')
      this.#fail(expression.at, 'expected a string, not a number');
    return this.#typed(expression, 'a string');
  }

  #typed(expression: Expression, wanted: Type, advice = ''): Expression {
    const type = typeOf(expression) ?? wanted;
    return type === wanted
      ? expression
      : this.#fail(expression.at, `expected ${wanted}, not ${type}${advice || this.#hint(expression)}`);
  }

  /** For a subtraction that was probably meant as one name. */
  #hint({ kind, at }: Expression): string {
    return kind === 'arithmetic' ? this.#hintAt(at) : '';
  }

  #hintAt(at: number): string {
    const [name] = /^\p{L}[\p{L}\d_]{0,80}(-[\p{L}\d_]{1,80}){1,10}/u.exec(this.#text.slice(at)) ?? [];
    return name === undefined ? '' : `; a name with a hyphen needs double quotes, as in "${name}"`;
  }

  #string(advice = ''): string {
    return this.#next.kind === 'string' ? this.#advance().text : this.#expected(`a string in single quotes${advice}`);
  }

  get #next(): Token {
    return this.#tokens[this.#index] ?? { kind: 'end', text: '', at: this.#text.length };
  }

  #advance(): Token {
    const token = this.#next;
    this.#index++;
    return token;
  }

  #take<T extends string>(...symbols: T[]): T | undefined {
    const { kind, text } = this.#next;
    const taken = kind === 'symbol' ? symbols.find((symbol) => symbol === text) : undefined;
    if (taken) this.#index++;
    return taken;
  }

  #require(symbol: string): void {
    if (!this.#take(symbol)) this.#expected(symbol);
  }

  #expected(what: string): never {
    return this.#fail(this.#next.at, `expected ${what}`);
  }

  #fail(at: number, problem: string): never {
    throw syntaxError(this.#text, at, problem);
  }
}
