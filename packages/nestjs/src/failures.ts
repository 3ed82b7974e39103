/** Which of the errors around a listener are final, and what they say. */
import { HttpException, Logger } from '@nestjs/common';
import { errorText } from '@rhea-jms/flow';
import { JmsError, type Message, RejectError } from 'rhea-jms';

export const logger = new Logger('JmsModule');

/** Where an error was thrown. `global` is a guard or an interceptor, where the application has global ones. */
export type Origin = 'pipe' | 'method' | 'global' | 'enhancer';

/** Request Timeout and Too Many Requests. */
const PASSING_STATUSES = [408, 429];

/** The connection tells of no rejection that has a place to go to, since that is the application's own decision. */
export function refuse(problem: string): RejectError {
  const error = new RejectError(problem);
  logger.error(`${error.code}: ${errorText(error)}`);
  return error;
}

/** What the pool is to see in place of what a listener threw. */
export function failureOf(error: unknown, origin: Origin, label: string, input: Message | readonly Message[]): unknown {
  if (error instanceof RejectError) return error;
  // A pipe may also fail because its database is down, which another attempt can mend.
  if (origin === 'pipe' && (blamesCaller(error) || listsIssues(error)))
    return refuse(`A pipe of ${label} refused the message: ${detailsOf(error)}`);
  const isRequest = 'replyTo' in input && input.replyTo !== undefined;
  if (origin === 'method' && isRequest && blamesCaller(error))
    return refuse(`${label} refused the request: ${detailsOf(error)}`);
  if (origin !== 'global') return error;
  return new JmsError(
    `A guard or interceptor of ${label} failed. If it is a global one that is meant for HTTP, name its class in "skipGlobal" of JmsModule.forRoot().`,
    { code: 'LISTENER_FAILED', cause: error },
  );
}

function blamesCaller(error: unknown): boolean {
  // The RpcException of @nestjs/microservices, which need not be installed.
  if (typeof Object(error).getError === 'function') return true;
  return error instanceof HttpException && error.getStatus() < 500 && !PASSING_STATUSES.includes(error.getStatus());
}

/** As a schema library throws, or an `exceptionFactory` that passes on what class-validator found. */
function listsIssues(error: unknown): boolean {
  return Array.isArray(error) || Array.isArray(Object(error).issues);
}

/** A `ValidationPipe`'s message is only "Bad Request Exception". The fields are in its response. */
function detailsOf(error: unknown): string | undefined {
  const response = error instanceof HttpException ? error.getResponse() : error;
  const { issues, errors, message } = Object(response);
  const found = [response, issues, errors, message].find(Array.isArray);
  return errorText(found?.map((issue) => issueText(issue)).join('; ') ?? error);
}

/** It leaves out the values, which may be secrets. */
function issueText(issue: unknown): string {
  if (typeof issue !== 'object' || issue === null) return String(issue);
  const { path = [], property, message, constraints, children = [] } = Object(issue);
  const steps = [property ?? path].flat().map((step) => String(step?.key ?? step));
  const problems = [message ?? Object.values(constraints ?? {}), children.map(issueText)].flat();
  return `${steps.join('.')}: ${problems.join(', ')}`;
}
