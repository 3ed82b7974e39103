import { prepareSend, queue } from '../../src/index';

/** The code of each refusal. The records take 100 kB of heap, and their JSON would take 180 MB or more. */
export default function sendRecordsThatShareAString() {
  const codes = [
    ['x', 3000],
    ['€', 600],
    ['\0', 600],
  ].map(([character, length]) => {
    const shared = character.repeat(100_000);
    const records = Array.from({ length }, (_, id) => ({ id, shared }));
    return prepareSend(queue('records'), records).catch(({ code }) => code);
  });
  return Promise.all(codes);
}
