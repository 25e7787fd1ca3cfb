// Draws the headline comparisons as bars on a logarithmic scale around 1x.
import { compare, inWords } from './comparison.mjs';
import { duration } from './figures.mjs';

const [WIDTH, MARGIN, ROW, BAR, HEADING, TOP] = [1010, 24, 26, 16, 40, 66];
const COLUMN = { peer: 316, ours: 556, theirs: 622, plotStart: 660, plotEnd: WIDTH - 32 };
const COLOR = {
  text: '#1f2328',
  muted: '#59636e',
  rule: '#d1d9e0',
  band: '#f6f8fa',
  faster: '#0969da',
  slower: '#bc4c00',
  level: '#59636e',
};
const GROUPS = { library: 'The library, in a process', command: 'The command, from a shell' };

const escaped = (words) => words.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const round = (x) => Number(x.toFixed(1));
const text = (x, y, words, style = '') =>
  `<text x="${round(x)}" y="${y}"${style && ` ${style}`}>${escaped(words)}</text>`;
const rect = (x, y, width, height, fill) =>
  `<rect x="${round(x)}" y="${y}" width="${round(width)}" height="${height}" fill="${fill}"/>`;
const [END, MIDDLE, MUTED] = ['text-anchor="end"', 'text-anchor="middle"', `fill="${COLOR.muted}"`];

/** Ticks are powers of two. The scale reaches at least 1/8 and 8, which leaves room for the labels. */
function scaleOf(speedups) {
  const powers = speedups.map(Math.log2);
  const [low, high] = [Math.floor(Math.min(-3, ...powers)), Math.ceil(Math.max(3, ...powers))];
  const step = (COLUMN.plotEnd - COLUMN.plotStart) / (high - low);
  return {
    xOf: (speedup) => COLUMN.plotStart + step * (Math.log2(speedup) - low),
    ticks: Array.from({ length: high - low + 1 }, (_, i) => 2 ** (low + i)),
  };
}

function drawRow(row, y, xOf) {
  const color = COLOR[row.isLevel ? 'level' : row.speedup > 1 ? 'faster' : 'slower'];
  const [one, end, baseline] = [xOf(1), xOf(row.speedup), y + ROW / 2 + 4];
  // A label stands on the side of the axis that its bar leaves empty.
  const isLabelLeft = row.speedup > 1 && !row.isLevel;
  const [x, anchor] = isLabelLeft ? [one - 8, `${END} `] : [Math.max(one, end) + 8, ''];
  return [
    text(MARGIN, baseline, row.job),
    text(COLUMN.peer, baseline, row.peer, MUTED),
    text(COLUMN.ours, baseline, duration(row.ours.median), END),
    text(COLUMN.theirs, baseline, duration(row.theirs.median), `${END} ${MUTED}`),
    rect(Math.min(one, end), y + (ROW - BAR) / 2, Math.abs(end - one), BAR, color),
    text(x, baseline, inWords(row), `${anchor}fill="${color}" font-weight="600"`),
  ].join('');
}

function drawGroup(title, rows, y, { xOf, ticks }) {
  const [top, baseline, small] = [y + HEADING, y + HEADING - 10, `font-size="11" ${MUTED}`];
  const height = rows.length * ROW;
  return [
    text(MARGIN, baseline, title, 'font-size="14" font-weight="600"'),
    text(COLUMN.peer, baseline, 'Fastest peer', small),
    text(COLUMN.ours, baseline, 'cborseek', `${END} ${small}`),
    text(COLUMN.theirs, baseline, 'Peer', `${END} ${small}`),
    ...ticks.map((tick) =>
      text(xOf(tick), baseline, tick < 1 ? `1/${1 / tick}` : `${tick}x`, `${MIDDLE} ${small}`),
    ),
    ...rows.flatMap((_, i) =>
      i % 2 ? [] : rect(MARGIN / 2, top + i * ROW, WIDTH - MARGIN, ROW, COLOR.band),
    ),
    rect(MARGIN / 2, top - 1, WIDTH - MARGIN, 1, COLOR.rule),
    ...ticks.map((tick) => rect(xOf(tick) - 0.5, top - 5, 1, 4, COLOR.muted)),
    ...rows.map((row, i) => drawRow(row, top + i * ROW, xOf)),
    rect(xOf(1) - 0.5, top, 1, height, COLOR.text),
  ];
}

export function drawChart(headlines) {
  const rows = headlines
    .map((headline) => ({ ...headline, ...compare(headline.ours, headline.theirs) }))
    .sort((a, b) => b.speedup - a.speedup);
  const scale = scaleOf(rows.map(({ speedup }) => speedup));
  const title = 'cborseek on default settings, against the fastest peer for each job';
  const body = [];
  let y = TOP;
  for (const [of, heading] of Object.entries(GROUPS)) {
    const members = rows.filter((row) => row.of === of);
    body.push(...drawGroup(heading, members, y, scale));
    y += HEADING + members.length * ROW + 8;
  }
  const height = y + 8;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" height="${height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="${COLOR.text}">`,
    `<title>${title}</title>`,
    `<rect width="${WIDTH}" height="${height}" rx="6" fill="#fff"/>`,
    text(MARGIN, 34, title, 'font-size="18" font-weight="600"'),
    text(
      MARGIN,
      56,
      "Each bar is the peer's time divided by cborseek's, on a logarithmic scale. A higher ratio always means that cborseek is faster.",
      MUTED,
    ),
    ...body,
    '</svg>\n',
  ].join('\n');
}
