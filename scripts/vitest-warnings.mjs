// Runs ahead of each test file. Many tests provoke the library's process warnings on purpose, so those are printed
// only for a test that fails. Any other warning is printed as usual, and every listener still gets them all.
import { afterAll, beforeEach } from 'vitest';

const [print] = process.listeners('warning');
let held = [];

if (print) {
  const hold = (warning) => (warning.code?.startsWith('RHEA_JMS_') ? held.push(warning) : print(warning));
  process.off('warning', print).on('warning', hold);
  afterAll(() => void process.off('warning', hold).prependListener('warning', print));
  beforeEach(({ onTestFailed }) => {
    held = [];
    onTestFailed(() => held.forEach(print));
  });
}
