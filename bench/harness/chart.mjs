import { duration } from './report.mjs';

const PANEL = { width: 440, label: 150, bar: 210, row: 22, title: 34 };
const MARGIN = 16;

function drawPanel(title, times, x, y) {
  const rows = Object.entries(times).sort(([, a], [, b]) => a.median - b.median);
  const longest = rows.at(-1)[1].median;
  const bars = rows.map(([name, { median }], i) => {
    const top = PANEL.title + i * PANEL.row;
    const width = Math.round((PANEL.bar * median) / longest);
    const fill = name.startsWith('cborseek') ? '#0969da' : '#afb8c1';
    return (
      `<text x="${PANEL.label - 8}" y="${top + 13}" text-anchor="end">${name}</text>` +
      `<rect x="${PANEL.label}" y="${top}" width="${width}" height="17" rx="2" fill="${fill}"/>` +
      `<text x="${PANEL.label + width + 6}" y="${top + 13}">${duration(median)}</text>`
    );
  });
  const heading = `<text y="20" font-size="15" font-weight="600">${title}</text>`;
  return [`<g transform="translate(${x} ${y})">`, heading, ...bars, '</g>'].join('\n');
}

/** A bar chart of each job's times, two to a line. */
export function drawChart(jobs) {
  const panels = Object.entries(jobs);
  const panelHeight =
    PANEL.title +
    PANEL.row * Math.max(...panels.map(([, times]) => Object.keys(times).length)) +
    MARGIN;
  const width = 2 * (PANEL.width + MARGIN);
  const height = Math.ceil(panels.length / 2) * panelHeight + 3 * MARGIN;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="sans-serif" font-size="13" fill="#1f2328">`,
    `<rect width="${width}" height="${height}" rx="6" fill="#fff"/>`,
    ...panels.map(([title, times], i) =>
      drawPanel(
        title,
        times,
        MARGIN + (i % 2) * PANEL.width,
        MARGIN / 2 + Math.floor(i / 2) * panelHeight,
      ),
    ),
    `<text x="${MARGIN}" y="${height - MARGIN}" fill="#59636e">Time for one record of a million-record log. Shorter is better.</text>`,
    '</svg>\n',
  ].join('\n');
}
