export { GateError, type GateErrorCode } from './error';
export { createGate, type Gate, type GateStats } from './gate';
export type { GateOptions, IdleOptions, WaitOptions } from './options';
