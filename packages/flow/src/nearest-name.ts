const longestName = 64;

/** The known name that `given` was probably meant to be: another spelling of it, a typo, or a part of it. */
export function nearestName(given: string, known: readonly string[]): string | undefined {
  if (given.length > longestName) return undefined;
  const wanted = simplify(given);
  let nearest: string | undefined;
  let least = wanted.length < 5 ? 2 : 3;
  for (const name of known) {
    const distance = editDistance(wanted, simplify(name));
    if (distance < least) [nearest, least] = [name, distance];
  }
  if (nearest !== undefined || wanted.length < 4) return nearest;
  return known.find((name) => simplify(name).includes(wanted) || wanted.startsWith(simplify(name)));
}

function simplify(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '');
}

function editDistance(from: string, to: string): number {
  let previous = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (let row = 0; row < from.length; row++) {
    let diagonal = row;
    let left = row;
    previous = previous.map((above, column) => {
      const replaced = diagonal + (from[row] === to[column - 1] ? 0 : 1);
      left = column === 0 ? row + 1 : Math.min(above + 1, left + 1, replaced);
      diagonal = above;
      return left;
    });
  }
  return previous[to.length] ?? 0;
}
