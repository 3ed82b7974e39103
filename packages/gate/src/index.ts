export { GateError, type GateErrorCode } from './error';
export { createGate, type Gate, type GateStats } from './gate';
export type {
  AdoptOptions,
  ConsumeOptions,
  FoundReceiver,
  GateOptions,
  IdleOptions,
  ShutdownOptions,
  WaitOptions,
} from './options';
export type { ShutdownResult } from './shutdown';
