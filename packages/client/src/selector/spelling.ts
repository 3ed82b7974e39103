import { tokenize } from './tokens';

/** The same text for selectors that differ only in spacing or in the case of their keywords. */
export function selectorKey(text = ''): string {
  try {
    return JSON.stringify(tokenize(text).map((token) => [token.kind, token.text]));
  } catch {
    // Another client may have stored a selector in the broker's own syntax.
    return text;
  }
}
