/** The times of a JSON Web Token, in milliseconds since 1970 by its issuer's clock. */
export interface TokenTimes {
  readonly expiresAt: number;
  readonly issuedAt: number | undefined;
}

/** Reads the times from a password that is a JSON Web Token with an expiry. The broker checks the signature, not we. */
export function tokenTimesOf(password: string | undefined): TokenTimes | undefined {
  const [, claims = ''] = /^[\w-]+\.([\w-]+)\.[\w-]*$/.exec(password ?? '') ?? [];
  try {
    const { exp, iat } = JSON.parse(Buffer.from(claims, 'base64url').toString());
    if (!Number.isFinite(exp)) return undefined;
    return { expiresAt: exp * 1000, issuedAt: iat < exp ? iat * 1000 : undefined };
  } catch {
    return undefined;
  }
}
