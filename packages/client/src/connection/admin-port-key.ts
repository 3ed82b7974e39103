/** The key of a connection's `AdminPort`. It is the same in every bundle and build. */
export const adminPortOf = Symbol.for('rhea-jms.admin-port');
