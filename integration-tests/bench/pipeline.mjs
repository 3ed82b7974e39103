/** Keeps `window` calls under way until `count` have ended, and tells `progress` how many have. */
export function pipeline(call, count, window, progress) {
  return new Promise((resolve) => {
    let begun = 0;
    let ended = 0;
    const onEnded = () => {
      progress(++ended);
      if (ended === count) resolve();
      else if (begun < count) call(begun++, onEnded);
    };
    while (begun < Math.min(window, count)) call(begun++, onEnded);
  });
}
