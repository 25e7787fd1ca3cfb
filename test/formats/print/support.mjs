import { encode, openSequence, Printer } from 'cborseek';

export const logOf = (values) => Buffer.concat(values.map((value) => encode(value)));

/** The whole output for a log of these bytes. */
export function printBytes(bytes, options, range) {
  const log = openSequence(bytes, { maxItemBytes: options?.maxItemBytes });
  const printer = new Printer(options);
  try {
    return Buffer.concat([...printer.records(log, range), ...printer.end()]);
  } finally {
    log.close();
  }
}

export const printText = (bytes, options, range) => printBytes(bytes, options, range).toString();
