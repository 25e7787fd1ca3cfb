// The formats in which each entry starts a line: logfmt, and those that are patterns.
import { invalidArgument } from '../../core/arguments';
import { coreCount } from '../../core/cores';
import { createJob } from '../../core/task';
import { lowerTimes } from '../../query/times';
import type { Converter, InputFacts, ItemSink } from './feed';
import { NativeConverter, type LinePatterns } from './native';
import { lineRulesOf, type JsonOptions } from './options';

const DEFAULT_ENTRY_BYTES = 16 * 2 ** 20;
/** A chunk has too few lines to keep more threads busy. */
const MOST_THREADS = 4;

const re = String.raw;
/** Both formats write `-` for a value that they lack. */
const field = (name: string, text = re`\S+`): string => `(?:-|(?P<${name}>${text}))`;
/** Apache escapes a quote as `\"`. */
const QUOTED = re`[^"\\]*(?:\\.[^"\\]*)*`;

/** Apache's and nginx's, also with no referer and user agent, with a virtual host, or with more at the end. */
const COMBINED: LinePatterns = {
  patterns: [
    [
      re`^(?:(?P<vhost>[\w.-]+:\d+) )?(?P<client>[^\s,]+(?:, ?[^\s,]+)*) ${field('ident')} ${field('user', '.*?')}`,
      re` \[(?P<time>\d\d/\w\w\w/\d{4}:[^\]]*)\]`,
      re` "(?P<msg>(?P<method>[A-Z]+) (?P<path>[^"\\ ]*(?:(?:\\.| [^"\\])[^"\\ ]*)*?) (?P<protocol>HTTP/[\d.]+)|${QUOTED})"`,
      re` ${field('status', re`\d{3}`)} (?P<bytes>\d*)-?`,
      re`(?: "${field('referer', QUOTED)}" "${field('user_agent', QUOTED)}")?(?: +(?P<rest>\S(?:.*\S)?))?\s*$`,
    ].join(''),
  ],
  types: [
    { name: 'time', type: 'time' },
    { name: 'status', type: 'count' },
    { name: 'bytes', type: 'count' },
  ],
};

const PRIORITY = re`<(?P<priority>\d{1,3})>`;
const ISO_TIME = re`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\S*`;

/** RFC 5424, and then RFC 3164. A file has no priority, and often has the newer form of the time. */
const SYSLOG: LinePatterns = {
  patterns: [
    [
      re`^${PRIORITY}1 ${field('time')} ${field('host')} ${field('app')} ${field('pid')} ${field('msgid')}`,
      re` ${field('data', re`(?:\[(?:[^\]"]+|"${QUOTED}")*\])+`)}(?: +\x{feff}?(?P<msg>.*))?$`,
    ].join(''),
    [
      re`^(?:${PRIORITY})?(?P<time>[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d(?:\.\d+)?|${ISO_TIME})`,
      re`(?: (?P<host>\S*[^\s:]))?(?: +(?P<app>[^\s:\[]+)(?:\[(?P<pid>[^\]]+)\]:?|:))?(?: (?P<msg>.*))?$`,
    ].join(''),
  ],
  types: [
    { name: 'priority', type: 'priority' },
    { name: 'pid', type: 'count' },
  ],
};

/** The release of RE2 that we have spells a named group only as `(?P<name>…)`. */
function patternsOf(parse: unknown): LinePatterns {
  if (typeof parse !== 'string')
    throw invalidArgument(
      'parse',
      "the text of a pattern, such as '(?<level>\\w+) (?<msg>.*)'",
      parse,
    );
  const escapeOrClassOrGroup = /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(\(\?<)(?![=!])/gs;
  const pattern = parse.replace(escapeOrClassOrGroup, (all, group) => (group ? '(?P<' : all));
  return { patterns: [pattern], types: [] };
}

/** @internal For `parse`, or for `from` with `'logfmt'`, `'combined'` or `'syslog'`. */
export function entryConverter(options: JsonOptions, sink: ItemSink, input: InputFacts): Converter {
  const { from, parse, timeZone } = options;
  const format =
    from === 'combined' ? COMBINED : from === 'syslog' ? SYSLOG : from ? {} : patternsOf(parse);
  return new NativeConverter(
    {
      kind: 'entries',
      ...format,
      ...lineRulesOf(options, input.isPipe, DEFAULT_ENTRY_BYTES),
      // Looking up the machine's zone takes a while, and an access log states its own.
      times: lowerTimes({ timeZone: timeZone ?? (format === COMBINED ? 'UTC' : 'local') }),
      date: input.modified === undefined ? undefined : Math.floor(input.modified / 1000),
      threads: Math.min(coreCount(), MOST_THREADS),
    },
    sink,
    input.name,
    createJob(),
  );
}
