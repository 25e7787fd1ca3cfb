import { createWriter, openSequence, type CborseekError } from 'cborseek';
import * as cbson from 'cborseek/cbson';
import * as edit from 'cborseek/edit';
import * as pino from 'cborseek/pino';
import { CborseekTransport } from 'cborseek/winston';

interface Event {
  level: string;
}

{
  using writer = createWriter('typed.cbor');
  writer.write({ level: 'error' });
}
using log = openSequence<Event>('typed.cbor');
const level: string | undefined = log.at(0)?.level;
// @ts-expect-error The records have the type that was given.
log.at(0)?.missing satisfies unknown;
'ERR_CLOSED' satisfies CborseekError['code'];

new CborseekTransport({ file: 'winston.cbor', level: 'warn', rotate: { items: 9 } }).close();

console.log(level, typeof cbson.encode, typeof edit.poke, typeof pino.default);
