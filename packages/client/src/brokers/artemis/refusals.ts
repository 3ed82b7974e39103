/** Artemis calls it an internal error when a user may not create the address that a link names. */
export function deniesPermission(description: string | undefined): boolean {
  return /^AMQ229(032|213): /.test(description ?? '');
}

/** Likewise when a queue has its `max-consumers`. */
export function hasAllConsumers(description: string | undefined): boolean {
  return /\bAMQ229200: /.test(description ?? '');
}
