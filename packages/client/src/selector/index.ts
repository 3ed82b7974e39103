export { compileSelector } from './evaluate';
export { selectorKey } from './spelling';
export { type SelectorValue, selector } from './template';
