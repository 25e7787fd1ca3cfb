// Formats in which each entry starts a line, and OpenTelemetry's JSON.
import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { convertJson, decodeSequence, importJson, openSequence } from 'cborseek';
import { coded, range, root, scratch, seeded } from '../../support/index.mjs';
import { convert, valuesOf } from './support.mjs';

const newFile = scratch();
const sample = (name) => join(root, 'test/formats/import/samples', name);

const roles = ({ bytes }) =>
  openSequence(bytes)
    .query({ select: { time: '$time', level: '$level', message: '$message' } })
    .toArray();
function dated(content, date) {
  const file = newFile();
  writeFileSync(file, content);
  utimesSync(file, new Date(date), new Date(date));
  return { files: [file] };
}

describe('combined', () => {
  const from = 'combined';

  test("reads nginx's lines", async () => {
    const values = await valuesOf({ files: [sample('nginx.log')] }, { from });
    expect(values[1]).toEqual({
      client: '127.0.0.1',
      time: new Date('2027-01-04T14:00:07Z'),
      msg: 'GET /search?q=a%20b&page=2 HTTP/1.1',
      method: 'GET',
      path: '/search?q=a%20b&page=2',
      protocol: 'HTTP/1.1',
      status: 200,
      bytes: 6,
      referer: 'https://example.com/',
      user_agent: String.raw`Mozilla/5.0 (X11; Linux x86_64) \x22quoted\x22 \xC3\xA9`,
    });
    expect(values).toMatchObject([
      { path: '/' },
      {},
      { user: 'deploy bot', status: 404 },
      { method: 'POST', status: 502 },
      { client: '::1', bytes: 0 },
      { rest: '"203.0.113.9"' },
      { msg: String.raw`\x16\x03\x01\x02`, status: 400 },
      { path: '/a b' },
    ]);
  });

  // From the documentation of Apache's mod_log_config.
  const TIME = '[10/Oct/2000:13:55:36 -0700]';
  test.each([
    [`10.0.0.1 - ann ${TIME} "GET /a.gif HTTP/1.0" 200 2326`, { user: 'ann', bytes: 2326 }],
    [`10.0.0.1 - - ${TIME} "GET / HTTP/1.1" 304 -`, { status: 304, bytes: 0 }],
    [`10.0.0.1 - - ${TIME} "-" 408 - "-" "-"`, { msg: '-', status: 408 }],
    [
      `10.0.0.1 - "" ${TIME} "GET /\\"x HTTP/1.1" 200 1 "" "a \\"b\\""`,
      { path: '/\\"x', user_agent: 'a \\"b\\"' },
    ],
    [
      `example.com:443 10.0.0.1 - - ${TIME} "GET / HTTP/2.0" 200 1`,
      { vhost: 'example.com:443', client: '10.0.0.1' },
    ],
    [`10.0.0.1:5050 - - ${TIME} "GET / HTTP/2.0" 200 1`, { client: '10.0.0.1:5050' }],
    [
      `10.0.0.1, 10.0.0.2 - - ${TIME} "GET /é HTTP/1.1" 200 1`,
      { client: '10.0.0.1, 10.0.0.2', path: '/é' },
    ],
  ])('reads %s', async (line, fields) => {
    const time = new Date('2000-10-10T20:55:36Z');
    expect(await valuesOf(line, { from })).toMatchObject([{ time, ...fields }]);
  });
});

describe('syslog', () => {
  const options = { from: 'syslog', timeZone: 'UTC' };

  test.each(['logger', 'rsyslog-5424', 'rsyslog-file', 'rsyslog-traditional'])(
    'reads the lines of %s',
    async (name) => {
      const result = await convert(
        dated(readFileSync(sample(`${name}.log`)), '2027-02-01'),
        options,
      );
      expect(result.values).toMatchObject([
        { host: 'web-1', app: 'sshd', pid: 812 },
        { app: 'kernel', msg: 'Out of memory: Killed process 77 (node)' },
        { app: 'billing', pid: 31, msg: 'charge failed: café' },
        { msg: expect.stringMatching(/job is late$/) },
      ]);
      const rows = await roles(result);
      expect(rows[0].time).toEqual(new Date('2027-01-04T14:00:08Z'));
      if (/logger|5424/.test(name))
        expect(rows.map(({ level }) => level)).toEqual(['info', 'fatal', 'error', 'warn']);
    },
  );

  test.each([
    [
      '<165>1 2003-10-11T22:14:15.003Z host app - ID47 [a@1 k="\\"]"][b@1] \ufeffhi',
      { facility: 'local4', level: 'notice', data: '[a@1 k="\\"]"][b@1]', msg: 'hi' },
    ],
    ['<0>1 - - - - - -', { facility: 'kern', level: 'emerg' }],
    ['<13>Mar  1 13:00:00 deploy: done', { app: 'deploy', msg: 'done' }],
    [
      'Mar 01 13:00:00 fe80::1 postfix/smtpd[7]: a: b',
      { host: 'fe80::1', app: 'postfix/smtpd', msg: 'a: b' },
    ],
    [
      'Mar  1 13:00:00 host last message repeated 2 times',
      { host: 'host', msg: 'last message repeated 2 times' },
    ],
    ['<999>Mar  1 13:00:00 host a: b', { priority: 999 }],
  ])('reads %s', async (line, fields) => {
    expect(await valuesOf(line, options)).toMatchObject([fields]);
  });

  test("takes the year from the file's date, and the zone from the option", async () => {
    const lines = ['Feb 29 12:00:00', 'Dec 31 23:59:59', 'Jan  1 00:00:01.5', 'Jul  1 12:00:00'];
    const input = dated(lines.map((time) => `${time} host a: b\n`).join(''), '2026-01-01');
    const values = await valuesOf(input, { from: 'syslog', timeZone: 'Europe/Paris' });
    expect(values.map(({ time }) => time.toISOString())).toEqual([
      '2024-02-29T11:00:00.000Z',
      '2025-12-31T22:59:59.000Z',
      '2025-12-31T23:00:01.500Z',
      '2025-07-01T10:00:00.000Z',
    ]);
  });
});

describe('logfmt', () => {
  const from = 'logfmt';

  test.each([
    ['a=1 b="x y" c d= e=""', { a: '1', b: 'x y', c: true, d: '', e: '' }],
    ['v=1.10\turl=/a?b=c&d="e"', { v: '1.10', url: '/a?b=c&d="e"' }],
    [
      String.raw`msg="a\n\"b\" \u00e9" dir="C:\Users" "a key"=1`,
      { msg: 'a\n"b" é', dir: 'C:\\Users', 'a key': '1' },
    ],
    ['a=1 a=2 __proto__=x', JSON.parse('{"a":"2","__proto__":"x"}')],
    ['a="never closed', { a: 'never closed' }],
  ])('reads %s', async (line, value) => {
    expect(await valuesOf(line, { from })).toEqual([value]);
  });

  test('gives back whatever was written', () => {
    const key = fc.stringMatching(/^[a-z][a-z_.]{0,5}$/).map((name) => `k${name}`);
    const record = fc.dictionary(key, fc.string({ unit: 'grapheme' }), {
      minKeys: 1,
      noNullPrototype: true,
    });
    const spell = (value) => (/^[^\s"]*$/.test(value) ? value : JSON.stringify(value));
    const line = (fields) =>
      Object.entries(fields)
        .map(([name, value]) => `${name}=${spell(value)}`)
        .join(' ');
    const property = fc.asyncProperty(fc.array(record), async (records) =>
      expect(await valuesOf(records.map(line).join('\n'), { from, timeZone: 'UTC' })).toEqual(
        records,
      ),
    );
    return fc.assert(property, seeded(100));
  });
});

describe('parse', () => {
  const parse = String.raw`^(?<time>\S+ \S+) (?P<level>[A-Z]+)(?: \[(?<thread>[(?<\w-]+)\])? (?<msg>.*)`;
  const entry = (n) => `2024-03-01 13:00:00Z ERROR failed ${n}`;
  const trace = ['java.lang.Error: no', '\tat a.B.c(B.java:1)', '', 'Caused by: x'];

  test('adds the lines that do not match to the record before, and drops none', async () => {
    const text = [
      'banner',
      entry(0),
      ...trace,
      '',
      '2024-03-01 13:00:01Z INFO [main] up',
      '  more',
    ];
    const result = await convert(text.join('\r\n'), { parse });
    expect(result).toMatchObject({ records: 3, keptAsText: 1, joinedLines: 4, skipped: 0 });
    expect(result.values).toEqual([
      { text: 'banner' },
      { time: '2024-03-01 13:00:00Z', level: 'ERROR', msg: ['failed 0', ...trace].join('\n') },
      { time: '2024-03-01 13:00:01Z', level: 'INFO', thread: 'main', msg: 'up\n  more' },
    ]);
  });

  test('gives the same records however the chunks fall, on one thread or several', async () => {
    const lines = range(3000, (n) => (n % 7 === 3 ? `  at ${n} é` : entry(n)));
    const bytes = Buffer.from(`\ufeff${lines.join('\n')}\n`);
    const whole = await valuesOf([bytes], { parse });
    expect(whole.map(({ msg }) => `2024-03-01 13:00:00Z ERROR ${msg}`).join('\n')).toBe(
      lines.join('\n'),
    );
    const chunks = range(Math.ceil(bytes.length / 61), (n) => bytes.subarray(61 * n, 61 * n + 61));
    expect(await valuesOf(chunks, { parse })).toEqual(whole);
  });

  test('finds the groups that V8 does', () => {
    const atom = fc.constantFrom('a', 'b', '[ab]', '[^a]', '.', 'ab', '(?:a|ab)', '(?:b|a)');
    const repeat = fc.constantFrom('', '', '*', '+', '?', '*?', '+?', '??', '{1,2}');
    const part = fc.tuple(atom, repeat).map((both) => `(?:${both[0]})${both[1]}`);
    const pattern = fc
      .tuple(
        fc.constantFrom('', '^'),
        fc.array(part, { minLength: 1, maxLength: 5 }),
        fc.constantFrom('', '$'),
      )
      .map(
        ([start, parts, end]) => start + parts.map((one, k) => `(?<g${k}>${one})`).join('') + end,
      );
    const line = fc.string({ unit: fc.constantFrom(...'aaabbc'), minLength: 1 });
    const property = fc.asyncProperty(
      pattern,
      line,
      fc.constantFrom('', 'é'),
      async (source, start, end) => {
        const text = start + end;
        const expected = new RegExp(source, 'u').exec(text)?.groups ?? { text };
        expect(await valuesOf(text, { parse: source, timeZone: 'UTC' })).toEqual([{ ...expected }]);
      },
    );
    return fc.assert(property, seeded(400));
  });

  test('takes linear time where backtracking would not', async () => {
    const text = `${'a'.repeat(5000)}!`;
    expect(await valuesOf(text, { parse: '^(?<x>(?:a+)+)$' })).toEqual([{ text }]);
  });

  test('keeps a line that is not UTF-8, and one that follows zeros', async () => {
    const latin = Buffer.from(entry('é'), 'latin1');
    const result = await convert([latin, `\n${entry(1)}${'\0'.repeat(99)}${entry(2)}`], { parse });
    expect(result.values.map(({ msg }) => msg)).toEqual(['failed \ufffd', 'failed 1', 'failed 2']);
    expect([Buffer.from(result.values[0].raw), result.replacedLines]).toEqual([latin, 1]);
  });

  test.each([
    ['a line', ['x'.repeat(200)], 2],
    ['a record', range(30, () => '  at main'), 9],
  ])('refuses %s past the limit, unless it is kept as text', async (_, more, line) => {
    const text = [entry(0), ...more, entry(1)].join('\n');
    const error = await convert(text, { parse, maxItemBytes: 130 }).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'ERR_LIMIT', option: 'maxItemBytes' });
    expect(error.message).toMatch(new RegExp(`^line ${line}: `));
    const kept = await valuesOf(text, { parse, maxItemBytes: 130, keepText: true });
    expect(kept.flatMap(({ msg, text }) => (msg ?? text).split('\n'))).toEqual([
      'failed 0',
      ...more,
      'failed 1',
    ]);
  });

  test.each([
    [{ parse: '(?<a>' }, /RE2 cannot read/],
    [{ parse: '(?<=a)(?<b>b)' }, /RE2 cannot read/],
    [{ parse: '(a)' }, /no named group/],
    [{ parse: '(?<a>a)(?<a>b)' }, /same name|RE2 cannot read/],
    [{ parse: /(?<a>a)/ }, /text of a pattern/],
    [{ parse: '(?<a>a)', from: 'logfmt' }, /left out/],
    [{ from: 'syslog', items: '/a' }, /left out/],
  ])('refuses %j', (options, message) =>
    expect(importJson(['a'], newFile(), options)).rejects.toThrow(message),
  );

  test('yields the last record of a stream that has gone quiet', async () => {
    const stream = new PassThrough();
    const pieces = convertJson(stream, { parse });
    stream.write(`${entry(0)}\n  at main\n`);
    expect([...decodeSequence((await pieces.next()).value)]).toMatchObject([
      { msg: 'failed 0\n  at main' },
    ]);
    await pieces.return();
    await new Promise((resolve) => stream.once('close', resolve));
  });
});

describe('otlp', () => {
  const from = 'otlp';
  const request = (...logRecords) =>
    JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords }] }, {}] });

  test("reads the SDK's requests", async () => {
    const result = await convert({ files: [sample('otlp.jsonl')] }, { from });
    expect(result.values).toMatchObject([
      {
        time: '2024-03-01T13:00:00.123456789Z',
        msg: 'request served',
        traceId: '5b8efff798038103d269b633813fc60c',
        scope: 'http',
        'http.status': 200,
        ms: 1.5,
        cached: false,
        tags: ['a', 'b'],
        'service.name': 'api',
      },
      {
        body: { query: 'SELECT 1', rows: 0 },
        'service.name': 'postgres',
        'resource_service.name': 'api',
      },
      { 'service.name': 'billing' },
      {},
    ]);
    expect((await roles(result)).map(({ level }) => level)).toEqual([
      'info',
      'error',
      'info',
      'error',
    ]);
    const where = { 'service.name': 'billing', 'http.status': 200 };
    expect(await openSequence(result.bytes).query({ where }).count()).toBe(1);
  });

  test('reads every kind of value, and falls back to the observed time', async () => {
    const values = {
      id: { intValue: '9007199254740993' },
      nan: { doubleValue: 'NaN' },
      blob: { bytesValue: 'AQI=' },
      none: {},
      time: { stringValue: 'own' },
    };
    const attributes = Object.entries(values).map(([key, value]) => ({ key, value }));
    const entry = { timeUnixNano: '0', observedTimeUnixNano: '1709298000000001000', attributes };
    expect(await valuesOf(`{}\n${request(entry)}`, { from })).toEqual([
      {
        time: '2024-03-01T13:00:00.000001Z',
        id: 9007199254740993n,
        nan: NaN,
        blob: Uint8Array.of(1, 2),
        none: null,
        attribute_time: 'own',
      },
    ]);
  });

  test('refuses or skips a value that holds no logs', async () => {
    const text = `{"resourceSpans":[]}\n${request({})}`;
    await expect(convert(text, { from })).rejects.toThrow(/value 1 has no array `resourceLogs`/);
    expect(await convert(text, { from, skipInvalid: true })).toMatchObject({
      records: 1,
      skipped: 1,
    });
  });
});

describe('with no format named', () => {
  test.each([
    ['combined', readFileSync(sample('nginx.log'))],
    ['syslog', readFileSync(sample('logger.log'))],
    ['syslog', readFileSync(sample('rsyslog-file.log'))],
    ['syslog', readFileSync(sample('rsyslog-traditional.log'))],
    ['otlp', readFileSync(sample('otlp.jsonl'))],
    ['logfmt', 'level=info msg="a b"\n'],
    ['cri', '2024-03-01T13:00:00.1Z stdout F {"a":1}\n'],
  ])('%s is refused with its option', async (value, text) => {
    for (const keepText of [false, true])
      await expect(convert([text], { keepText })).rejects.toThrow(
        expect.objectContaining({ option: 'from', value }),
      );
    expect((await convert([text], { from: 'json', keepText: true })).records).toBeGreaterThan(0);
  });

  test('a line of logfmt before JSON is text', async () => {
    expect(await valuesOf(['port=80 env=prod\n', '{"a":1}\n'], { keepText: true })).toEqual([
      { text: 'port=80 env=prod' },
      { a: 1 },
    ]);
  });
});

test.each(['logfmt', 'syslog', 'cri', 'docker'])('UTF-16 is refused by name as %s', (from) =>
  expect(
    convert([Buffer.from('\ufeffa=1\n', 'utf16le')], { from, keepText: true }),
  ).rejects.toThrow(coded('ERR_INVALID_UTF8')),
);
