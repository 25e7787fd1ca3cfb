// Chooses the converter that the options ask for.
import { invalidArgument, oneOf } from '../../core/arguments';
import { JsonConverter } from './converter';
import type { CreateConverter } from './feed';
import { CborConverter } from './foreign-cbor';
import { entryConverter } from './lines';
import { NativeConverter } from './native';
import { INPUT_FORMATS, lineRulesOf, type JsonOptions } from './options';
import { OtlpConverter } from './otlp';
import { UnnamedConverter } from './unnamed';

/**
 * @internal Returns a factory of converters for one import. It must be called for the inputs in
 * order.
 */
export function convertersFor(options: JsonOptions): CreateConverter {
  const { parse, document } = options;
  const from = options.from === undefined ? undefined : oneOf('from', options.from, INPUT_FORMATS);
  const refuse = (...names: (keyof JsonOptions)[]): void => {
    const name = names.find((one) => options[one] !== undefined && options[one] !== false);
    const reason = from === undefined ? 'left out with parse' : `left out with from: '${from}'`;
    if (name) throw invalidArgument(name, reason, options[name]);
  };
  if (from !== undefined) refuse('parse');

  if (from === undefined && parse === undefined && !document)
    return (sink, input) => new UnnamedConverter(options, sink, input);
  if (from === 'json' || from === 'ndjson' || (from ?? parse) === undefined)
    return (sink, { name, isPipe }) => new JsonConverter(options, sink, name, isPipe);
  refuse('document', from === 'cbor' ? 'keepText' : 'items');
  if (from === 'cbor') return (sink, { name }) => new CborConverter(options, sink, name);
  if (from === 'otlp') return (sink, input) => new OtlpConverter(options, sink, input);
  if (from === 'docker' || from === 'cri') return containerConverters(from, options);
  return (sink, input) => entryConverter(options, sink, input);
}

/**
 * Each converter takes over the lines that were unfinished when the runtime rotated the previous
 * file.
 */
function containerConverters(kind: 'docker' | 'cri', options: JsonOptions): CreateConverter {
  let last: NativeConverter | undefined;
  return (sink, { name, isPipe, isContinued = false }) => {
    const request = { kind, isContinued, ...lineRulesOf(options, isPipe) };
    return (last = new NativeConverter(request, sink, name, last?.native));
  };
}
