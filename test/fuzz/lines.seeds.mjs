import { range } from '../support/index.mjs';

const TIME = '2024-03-01T12:00:00Z';
const docker = (log) => JSON.stringify({ log, stream: 'stdout', time: TIME, attrs: { a: [1] } });

/** In the order of the kinds that the first byte chooses. */
const texts = [
  `${docker('{"time":')}\n${docker('1}\n')}\r\n\0\0\0\0${docker('é\n')}\nno`,
  `\ufeff${TIME} stdout P {"a":\n${TIME} stderr F é\n${TIME} stdout F 1}\n${'x'.repeat(300)}\n`,
  'time="Mar  1 13:00:00" msg="a\\n\\u00e9" b "c d"=\n\n  at main\r\na=1\0\0\0\0\0b=2',
  '<34>Feb 29 13:00:00|01/Mar/2024:13:00:00 +0100|200 é\n  at main\n<999>||',
];
const patterns = [
  '^(a+?)(?:b|(c*))(\\d{1,3})?(.*)$\naac12 rest',
  '(?i)([^"]*(?:x.[^"]*)*)"|(k)+\nKk ax"b"',
  '((a|ab)(c|bcd)?)*(d*)\nabcdabd',
];

const seed = (settings, text) => Buffer.concat([Uint8Array.of(settings), Buffer.from(text)]);

export default () => [
  ...range(32, (settings) => seed(settings, texts[settings % 4])),
  ...patterns.map((text) => seed(2, text)),
];
