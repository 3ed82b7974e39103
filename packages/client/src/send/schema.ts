import { errorText } from '@rhea-jms/flow';
import { type Destination, describeDestination, type SchemaResult, type StandardSchema } from '../message/destination';
import { MessageFormatError } from '../message/errors';

const MAX_ISSUES_SHOWN = 3;

export type Checked = { readonly value: unknown } | MessageFormatError;

/** Never throws or rejects, whatever the schema does. */
export function checkBody(schema: StandardSchema, body: unknown, destination: Destination): Checked | Promise<Checked> {
  const mismatch = (reason: string, cause: unknown) =>
    new MessageFormatError(`The body does not fit the schema of ${describeDestination(destination)}: ${reason}`, {
      code: 'SCHEMA_MISMATCH',
      cause,
    });
  const threw = (cause: unknown) => mismatch('the schema threw.', cause);
  const read = (result: SchemaResult<unknown>): Checked => {
    if (result.issues === undefined) return result;
    const issues = result.issues.slice(0, MAX_ISSUES_SHOWN).map(({ path = [], message }) => {
      const keys = path.map((step) => String(typeof step === 'object' ? step.key : step));
      return JSON.stringify(`${keys.length > 0 ? `${keys.join('.')}: ` : ''}${errorText(message)}`.slice(0, 200));
    });
    return mismatch(issues.join(', '), result.issues);
  };
  try {
    const result = schema['~standard'].validate(body);
    return 'then' in result ? Promise.resolve(result).then(read).catch(threw) : read(result);
  } catch (cause) {
    return threw(cause);
  }
}
