/** What opens a comment, a string or a quoted name, in which a semicolon ends no statement. A word may have a `$` too. */
const OPENING = /--|\/\*|e?'|"|\$(?:[\p{L}_][\p{L}\d_]*)?\$|(?<word>[\p{L}_][\p{L}\d_$]*)/giu;
const CONTROL =
  /(?:^|;)\s*(begin|start\s+transaction|commit|end|abort|prepare\s+transaction|rollback(?!\s+(?:(?:work|transaction)\s+)?to\b))\b/i;
/** Most statements have none of these anywhere, and need no closer look. */
const KEYWORD = /begin|start|commit|end|abort|prepare|rollback/i;

/** The first statement in `text` that begins or ends a transaction, such as `COMMIT`. Savepoints do neither. */
export function transactionControlIn(text: string): string | undefined {
  if (!KEYWORD.test(text)) return undefined;
  let [code, from] = ['', 0];
  OPENING.lastIndex = 0;
  for (let found = OPENING.exec(text); found; found = OPENING.exec(text)) {
    if (found.groups?.word) continue;
    code += `${text.slice(from, found.index)} `;
    from = endOf(found[0].toLowerCase() === "e'" ? "e'" : found[0], text, OPENING.lastIndex);
    OPENING.lastIndex = from;
  }
  return CONTROL.exec(code + text.slice(from))?.[1]?.toUpperCase();
}

/** Where the code goes on after what `opening` has begun. */
function endOf(opening: string, text: string, start: number): number {
  const closing = { '--': '\n', '/*': '*/', "e'": "'" }[opening] ?? opening;
  for (let at = start, depth = 1; at < text.length; at++) {
    if (opening === "e'" && (text[at] === '\\' || text.startsWith("''", at))) at++;
    else if (opening === '/*' && text.startsWith('/*', at)) [at, depth] = [at + 1, depth + 1];
    else if (text.startsWith(closing, at)) {
      if (--depth === 0) return at + closing.length;
      at++;
    }
  }
  return text.length;
}
