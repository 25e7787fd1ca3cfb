import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Field, Summary } from '../lib/cli/view/protocol';
import type { Asked } from './ask';
import { labelOf } from './conditions';
import { clockOf, visible } from './format';
import { Problem } from './parts';
import type { Go, View } from './view';

const ROLES = ['$time', '$level', '$message'];
const MOST_COMPLETIONS = 8;
const AGES = {
  '15m': 'Last 15 minutes',
  '1h': 'Last hour',
  '24h': 'Last 24 hours',
  '7d': 'Last 7 days',
};

/** The names that fit the word before the caret, unless that word is a value. */
function completionsOf(before: string, fields: Field[]): { word: string; paths: string[] } {
  const word = /(?:^|[\s(!])([^\s=<>!~^*?(),"']+)$/.exec(before)?.[1] ?? '';
  const lower = word.toLowerCase();
  const paths = [...fields.map(({ path }) => path), ...ROLES].filter(
    (path) => word !== '' && `.${path.toLowerCase()}`.includes(`.${lower}`) && path !== word,
  );
  return { word, paths: paths.slice(0, MOST_COMPLETIONS) };
}

function SearchBox({ view, go, fields }: { view: View; go: Go; fields: Field[] }): JSX.Element {
  const box = useRef<HTMLInputElement>(null);
  const [offer, setOffer] = useState({ word: '', paths: [] as string[], chosen: -1 });
  const close = (): void => setOffer({ word: '', paths: [], chosen: -1 });
  useLayoutEffect(() => void (box.current!.value = view.q), [view]);
  useEffect(() => {
    addEventListener('keydown', (event) => {
      if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      box.current!.select();
    });
  }, []);

  const complete = (path: string): void => {
    const caret = box.current!.selectionStart!;
    box.current!.setRangeText(path, caret - offer.word.length, caret, 'end');
    close();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { paths, chosen } = offer;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (paths.length === 0) return;
    if (step)
      setOffer({
        ...offer,
        chosen: (Math.max(chosen, -step) + step + paths.length) % paths.length,
      });
    else if (event.key === 'Escape') close();
    else if ((event.key === 'Tab' && !event.shiftKey) || (event.key === 'Enter' && chosen >= 0))
      complete(paths[Math.max(chosen, 0)]!);
    else return;
    event.preventDefault();
  };
  return (
    <form
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        close();
        go({ q: box.current!.value.trim(), at: '' });
      }}
    >
      <input
        ref={box}
        role="combobox"
        aria-label="Search"
        aria-autocomplete="list"
        aria-controls="completions"
        aria-expanded={offer.paths.length > 0}
        aria-activedescendant={offer.chosen < 0 ? undefined : `completion-${offer.chosen}`}
        placeholder="Text, conditions or both, as in: timed out level>=warn"
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        onInput={({ currentTarget: { value, selectionStart } }) =>
          setOffer({ ...completionsOf(value.slice(0, selectionStart!), fields), chosen: -1 })
        }
        onKeyDown={onKeyDown}
        onBlur={close}
      />
      <button class="primary">Search</button>
      <ul id="completions" role="listbox" aria-label="Fields" hidden={offer.paths.length === 0}>
        {offer.paths.map((path, k) => (
          <li
            key={path}
            id={`completion-${k}`}
            role="option"
            aria-selected={k === offer.chosen}
            onMouseDown={(event) => {
              event.preventDefault();
              complete(path);
            }}
          >
            {visible(path)}
          </li>
        ))}
      </ul>
    </form>
  );
}

function Chip({ label, remove }: { label: string; remove: () => void }): JSX.Element {
  return (
    <li class="chip">
      <span title={label}>{visible(label)}</span>
      <button aria-label={`Remove ${label}`} onClick={remove}>
        ×
      </button>
    </li>
  );
}

export function SearchBar({
  view,
  go,
  fields,
  summary,
}: {
  view: View;
  go: Go;
  fields: Field[];
  summary: Asked<Summary>;
}): JSX.Element {
  const { since, until, zone, w } = view;
  const isCustom = until !== '' || (since !== '' && !Object.hasOwn(AGES, since));
  const shown = (time: string): string =>
    /^\d{4}-.*Z$/.test(time) ? clockOf(time, zone).replace('.000', '') : time;
  const period = [since && `from ${shown(since)}`, until && `until ${shown(until)}`]
    .filter(Boolean)
    .join(' ');
  return (
    <>
      <SearchBox view={view} go={go} fields={fields} />
      <select
        aria-label="Time window"
        value={isCustom ? 'custom' : since}
        onChange={(event) => go({ since: event.currentTarget.value, until: '', at: '' })}
      >
        <option value="">All time</option>
        {Object.entries(AGES).map(([age, label]) => (
          <option key={age} value={age}>
            {label}
          </option>
        ))}
        {isCustom && <option value="custom">Zoomed</option>}
      </select>
      <select
        aria-label="Time zone"
        value={zone}
        onChange={(event) => go({ zone: event.currentTarget.value })}
      >
        <option value="">Local time</option>
        <option value="utc">UTC</option>
      </select>
      <ul class="chips" aria-label="Filters">
        {isCustom && <Chip label={period} remove={() => go({ since: '', until: '' })} />}
        {w.map((condition) => (
          <Chip
            key={condition}
            label={labelOf(condition)}
            remove={() => go({ w: w.filter((other) => other !== condition) })}
          />
        ))}
      </ul>
      <div class="messages" role="status">
        {summary.error && <Problem error={summary.error} />}
        {!summary.isLoading &&
          summary.answer?.warnings.map((warning) => (
            <p key={warning} class="warning">
              {visible(warning)}
            </p>
          ))}
      </div>
    </>
  );
}
