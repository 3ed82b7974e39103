import { onTestFinished, vi } from 'vitest';

/** The process warnings of this test, which are not printed. */
export function catchWarnings() {
  const warnings = [];
  const spy = vi.spyOn(process, 'emitWarning').mockImplementation((warning) => void warnings.push(warning));
  onTestFinished(() => spy.mockRestore());
  return Object.assign(warnings, { codes: () => warnings.map(({ code }) => code) });
}
