/** Artemis calls it an internal error when a user may not create the address that a link names. */
export function deniesPermission(description: string | undefined): boolean {
  return /^AMQ229(032|213): /.test(description ?? '');
}
