// The histogram. It has at most 120 bars, so plain elements draw it, and each can be read and labelled.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Field, Histogram } from '../lib/cli/view/protocol';
import { useAnswer } from './ask';
import { clockOf, compact, grouped, shownValue } from './format';
import { Note, Problem, type PanelProps } from './parts';
import { choiceOf } from './view';

/** From the bottom of a bar up, so that a few errors stand on the axis. */
const LEVELS = ['fatal', 'error', 'warn', 'info', 'debug', 'trace'];
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const [SECOND, MINUTE, DAY] = [1000, 60_000, 86_400_000];

interface Series {
  label: string;
  colour: string;
  values: (number | null)[];
}

function seriesOf({ series }: Histogram, by: string, p99: string): Series[] {
  if (p99)
    return series.map(({ values }) => ({ label: `p99 of ${p99}`, colour: 'series-0', values }));
  const rankOf = (key: string): number => LEVELS.indexOf(key.slice(1, -1)) + 1 || LEVELS.length + 1;
  return series
    .toSorted((a, b) => rankOf(a.key) - rankOf(b.key))
    .map(({ key, values }, k) => {
      if (key === 'absent') return { label: `no ${by || 'level'}`, colour: 'series-none', values };
      if (key === 'other') return { label: 'other values', colour: 'series-none', values };
      const label = shownValue(key);
      return { label, colour: LEVELS.includes(label) ? `level-${label}` : `series-${k}`, values };
    });
}

/** As much of a time as tells the bars apart. */
function tickOf(time: number, { width, buckets }: Histogram, zone: string): string {
  const from = width * buckets > 300 * DAY ? 0 : width * buckets > DAY ? 5 : 11;
  return clockOf(time, zone).slice(
    from,
    width >= DAY ? 10 : width >= MINUTE ? 16 : width >= SECOND ? 19 : 23,
  );
}

function Bars({
  histogram,
  series,
  view,
  go,
}: { histogram: Histogram; series: Series[] } & Omit<PanelProps, 'toldError'>): JSX.Element {
  const { start, width, buckets } = histogram;
  // The bar under the pointer or the keyboard, and the one at which a drag began.
  const [{ at, from }, setMarks] = useState<{ at?: number; from?: number }>({});
  const totalAt = (bucket: number): number =>
    series.reduce((sum, { values }) => sum + Math.max(values[bucket] ?? 0, 0), 0);
  const most = Math.max(...Array.from({ length: buckets }, (_, bucket) => totalAt(bucket))) || 1;
  const timeAt = (bucket: number): string => new Date(start + bucket * width).toISOString();
  const within = (bucket: number): number => Math.min(Math.max(Math.floor(bucket), 0), buckets - 1);
  const bucketAt = ({ clientX, currentTarget }: PointerEvent): number => {
    const box = (currentTarget as Element).getBoundingClientRect();
    return within(((clientX - box.left) / box.width) * buckets);
  };
  const [low, high] = [Math.min(at ?? 0, from ?? at ?? 0), Math.max(at ?? 0, from ?? at ?? 0)];
  const choose = (first: number, last: number): void => {
    setMarks({});
    if (first === last) go({ at: new Date(start + (last + 1) * width - 1).toISOString(), tab: '' });
    else go({ since: timeAt(first), until: timeAt(last + 1), at: '' });
  };
  const onKeyDown = ({ key, shiftKey }: KeyboardEvent): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step)
      setMarks({ at: within((at ?? buckets) + step), from: shiftKey ? (from ?? at) : undefined });
    else if (key === 'Enter' && at !== undefined) choose(low, high);
    else if (key === 'Escape') setMarks({});
  };
  const percent = (share: number): string => `${100 * share}%`;

  return (
    <div class="plot">
      <span class="most">{compact(most)}</span>
      <div
        class="bars"
        role="application"
        aria-label="Histogram. Drag, or use Shift with the arrow keys and then Enter, to zoom. Click a bar to jump to it."
        tabIndex={0}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          setMarks({ at: bucketAt(event), from: bucketAt(event) });
        }}
        onPointerMove={(event) => {
          const bucket = bucketAt(event);
          setMarks((marks) => (marks.at === bucket ? marks : { ...marks, at: bucket }));
        }}
        onPointerUp={(event) =>
          from !== undefined &&
          choose(Math.min(from, bucketAt(event)), Math.max(from, bucketAt(event)))
        }
        onPointerLeave={() => setMarks({})}
        onBlur={() => setMarks({})}
        onKeyDown={onKeyDown}
      >
        {Array.from({ length: buckets }, (_, bucket) => (
          <div
            key={bucket}
            class={at !== undefined && bucket >= low && bucket <= high ? 'bar marked' : 'bar'}
            data-time={timeAt(bucket)}
          >
            {series.map(({ label, colour, values }, k) => {
              const value = values[bucket] ?? 0;
              return (
                value > 0 && (
                  <div
                    key={k}
                    class={colour}
                    data-series={label}
                    data-value={value}
                    style={{ flexBasis: percent(value / most) }}
                  />
                )
              );
            })}
          </div>
        ))}
        {at !== undefined && (
          <div
            class="tip"
            role="status"
            style={
              at < buckets / 2
                ? { left: percent((high + 1) / buckets) }
                : { right: percent(1 - low / buckets) }
            }
          >
            <b>{clockOf(timeAt(low), view.zone).replace('.000', '')}</b>
            {low < high && <b>to {clockOf(timeAt(high + 1), view.zone).replace('.000', '')}</b>}
            {low === high &&
              series.map(
                ({ label, colour, values }, k) =>
                  values[at] !== null && (
                    <div key={k}>
                      <i class={colour} /> <span>{label}</span> {grouped(values[at]!)}
                    </div>
                  ),
              )}
          </div>
        )}
      </div>
      <div class="ticks">
        {TICKS.map((share) => (
          <span key={share}>{tickOf(start + share * buckets * width, histogram, view.zone)}</span>
        ))}
      </div>
    </div>
  );
}

export function Chart({
  view,
  go,
  version,
  fields,
  toldError,
}: PanelProps & { version: number; fields: Field[] }): JSX.Element {
  const { by, p99 } = view;
  const { answer, error, isLoading } = useAnswer(
    'histogram',
    { ...choiceOf(view), by, p99 },
    version,
  );
  const series = answer ? seriesOf(answer, by, p99) : [];
  const options = (kind: string, label: string, some: Field[]): JSX.Element[] =>
    some.map(({ path }) => (
      <option key={path} value={`${kind}:${path}`}>
        {label} {path}
      </option>
    ));
  const onChange = (value: string): void =>
    go({ by: '', p99: '', [value.split(':')[0]!]: value.replace(/^\w+:/, '') });
  // Quoted numbers count too.
  const numeric = fields.filter(({ types }) =>
    types.some((type) => ['integer', 'float', 'text'].includes(type)),
  );

  return (
    <section class="chart" aria-label="Histogram" aria-busy={isLoading}>
      <div class="legend">
        <select
          aria-label="What to chart"
          value={p99 ? `p99:${p99}` : `by:${by}`}
          onChange={(event) => onChange(event.currentTarget.value)}
        >
          <option value="by:">Count by level</option>
          <optgroup label="Count by a field">{options('by', 'Count by', fields)}</optgroup>
          <optgroup label="99th percentile of a field">
            {options('p99', 'p99 of', numeric)}
          </optgroup>
        </select>
        {!isLoading &&
          series.map(({ label, colour, values }, k) => (
            <span key={k}>
              <i class={colour} /> <span>{label}</span>{' '}
              {!p99 && (
                <b>{grouped(values.reduce((sum: number, value) => sum + (value ?? 0), 0))}</b>
              )}
            </span>
          ))}
        {!isLoading && answer && answer.untimed > 0 && (
          <span class="faint">{grouped(answer.untimed)} with no time, not charted</span>
        )}
      </div>
      {error ? (
        <Problem error={error} toldError={toldError} />
      ) : !answer ? (
        <Note>Loading…</Note>
      ) : answer.buckets === 0 ? (
        <Note>
          {view.since || view.until
            ? 'No record is in this window.'
            : 'There are no records with a time to chart.'}
        </Note>
      ) : series.every(({ values }) => values.every((value) => !(value! > 0))) ? (
        <Note>
          {p99 ? `No match has a number above 0 in ${p99}.` : 'There are no matches to chart.'}
        </Note>
      ) : (
        <Bars histogram={answer} series={series} view={view} go={go} />
      )}
    </section>
  );
}
