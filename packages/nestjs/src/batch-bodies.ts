/** TypeScript records `OrderDto[]` as `Array`, so the pipes of a batch must be told the class of its bodies. */
import { ParseArrayPipe, type PipeTransform, type Type, ValidationPipe } from '@nestjs/common';
import { ConfigurationError } from 'rhea-jms';

/** Carries the class among a parameter's pipes, which are all that Nest passes on about a parameter. */
export class EachBody implements PipeTransform {
  readonly type: Type;

  constructor(type: Type) {
    this.type = type;
  }

  transform(body: unknown): unknown {
    return body;
  }
}

/** `pipes` are all that apply to one `@JmsBody()`, as classes or instances. */
export function checkBodyPipes(pipes: readonly unknown[], isBatch: boolean): void {
  const has = (type: Type) => pipes.some((pipe) => instanceFor(pipe) instanceof type);
  if (!isBatch && has(EachBody)) throw new ConfigurationError('@JmsBody({ each }) needs the option "batch".');
  if (!isBatch || !has(ValidationPipe) || has(EachBody) || has(ParseArrayPipe)) return;
  throw new ConfigurationError(
    "A ValidationPipe cannot see the class of a batch's bodies, and would pass them unchecked. Write @JmsBody({ each: OrderDto }), or { each: Object } if they have no class.",
  );
}

function instanceFor(pipe: unknown): unknown {
  return typeof pipe === 'function' ? Object.create(pipe.prototype ?? null) : pipe;
}
