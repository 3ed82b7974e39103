import { dirname, relative } from 'node:path';
import { root } from './workspace.mjs';

/** A package's unit tests count as one subject, and so does each folder directly under integration-tests/test. */
function subjectOf({ moduleId }) {
  const folder = dirname(relative(root, moduleId));
  return /^(packages\/[^/]+\/test|integration-tests\/test\/[^/]+)/.exec(folder)?.[0] ?? folder;
}

/** A vitest reporter that prints one line for each subject, when the last of its files ends. */
export default class Progress {
  #subjects = new Map();

  onTestRunStart(files) {
    for (const name of files.map(subjectOf)) {
      if (!this.#subjects.has(name)) this.#subjects.set(name, { filesLeft: 0, tests: 0, ms: 0, ok: true });
      this.#subjects.get(name).filesLeft++;
    }
  }

  onTestModuleEnd(file) {
    const name = subjectOf(file);
    const subject = this.#subjects.get(name);
    subject.tests += [...file.children.allTests()].filter((test) => test.result().state !== 'skipped').length;
    subject.ms += file.diagnostic().duration;
    subject.ok &&= file.ok();
    if (--subject.filesLeft > 0) return;
    const { ok, tests, ms } = subject;
    console.log(`${(ok ? 'ok' : 'FAILED').padEnd(7)}${name}: ${tests} tests (${Math.round(ms / 1000)} s)`);
  }
}
