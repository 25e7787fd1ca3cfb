import { flag } from '../../core/arguments';
import { CborseekError } from '../../core/errors';
import type { ItemSink } from './feed';
import { NativeConverter, type Layout } from './native';
import { itemsPathOf, lineRulesOf, type JsonOptions } from './options';

/** In such a file, an array on a line of its own is one record. */
const NAMED_AS_LINES = /\.(?:ndjson|jsonl)(?:\.gz|\.zst)?$/i;

/** @internal Converts JSON. */
export class JsonConverter extends NativeConverter {
  constructor(options: JsonOptions, sink: ItemSink, file = '', isPipe = false) {
    const items = itemsPathOf(options);
    const skipUnfinished = flag('skipUnfinished', options.skipUnfinished);
    const rules = lineRulesOf(options, isPipe);
    super(
      { kind: 'json', layout: layoutOf(options, file), items, skipUnfinished, ...rules },
      sink,
      file,
    );
  }
}

function layoutOf({ from, items, document, keepText }: JsonOptions, file: string): Layout {
  const layouts: Layout[] = [];
  if (from === 'ndjson') layouts.push('lines');
  if (items !== undefined) layouts.push('items');
  if (flag('document', document)) layouts.push('document');
  if (layouts.length > 1) {
    throw new CborseekError(
      'ERR_INVALID_ARGUMENT',
      'ndjson, items and document each say what the records are, so give only one',
    );
  }
  if (keepText && (items !== undefined || document)) {
    throw new CborseekError(
      'ERR_INVALID_ARGUMENT',
      'text is kept between records, so not with items or a document',
    );
  }
  return layouts[0] ?? (NAMED_AS_LINES.test(file) ? 'detect spread' : 'detect');
}
