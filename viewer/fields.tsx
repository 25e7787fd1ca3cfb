import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Field } from '../lib/cli/view/protocol';
import { useAnswer, type Asked } from './ask';
import { grouped, shownValue, visible } from './format';
import { Note, Problem, ValueActions, type PanelProps } from './parts';
import { choiceOf } from './view';

/** Each open field costs a query. */
const OPEN_AT_FIRST = 3;
const LONGEST_VALUE = 200;

type Props = PanelProps & { version: number };

function Values({
  path,
  isMixed,
  view,
  go,
  version,
  toldError,
}: Props & { path: string; isMixed: boolean }): JSX.Element | null {
  const { answer, error, isLoading } = useAnswer('values', { ...choiceOf(view), path }, version);
  if (error) return error === toldError ? null : <Problem error={error} />;
  if (!answer) return <Note>Counting…</Note>;
  if (answer.moreThan)
    return (
      <Note>
        There are over {grouped(answer.moreThan)} different values. Narrow the search to count them.
      </Note>
    );
  if (answer.values.length === 0) return <Note>No matches.</Note>;
  return (
    <ul class="values" aria-label={`Values of ${path}`} aria-busy={isLoading}>
      {answer.values.map(({ json, count }) => {
        const text = json === undefined ? '(absent)' : shownValue(json).slice(0, LONGEST_VALUE);
        return (
          <li key={json ?? ''} style={{ '--share': `${(100 * count) / answer.values[0]!.count}%` }}>
            <span class={json === undefined ? 'value faint' : 'value'} title={text}>
              {text}
            </span>
            <ValueActions path={path} json={json} exact={isMixed} view={view} go={go} />
            <span class="number">{grouped(count)}</span>
          </li>
        );
      })}
    </ul>
  );
}

/** JavaScript writes a whole number as an integer, so integers beside floats are no mix. */
function typesOf({ types }: Field): string[] {
  return [
    ...new Set(types.map((type) => (type === 'integer' || type === 'float' ? 'number' : type))),
  ];
}

export function Fields({
  fields: { answer, error },
  ...props
}: Props & { fields: Asked<Field[]> }): JSX.Element {
  const [toggled, setToggled] = useState(new Map<string, boolean>());
  if (error) return <Problem error={error} toldError={props.toldError} />;
  if (!answer) return <Note>Loading…</Note>;
  if (answer.length === 0) return <Note>The records have no fields.</Note>;
  const openAtFirst = answer.filter(({ hasFewValues }) => hasFewValues).slice(0, OPEN_AT_FIRST);
  return (
    <ul>
      {answer.map((field) => {
        const { path } = field;
        const isOpen = toggled.get(path) ?? openAtFirst.includes(field);
        const types = typesOf(field);
        const isMixed = types.filter((type) => type !== 'null' && type !== 'undefined').length > 1;
        return (
          <li key={path} class="field">
            <button
              aria-expanded={isOpen}
              onClick={() => setToggled(new Map(toggled).set(path, !isOpen))}
            >
              <span title={path}>{visible(path)}</span>
              <small class={isMixed ? 'mixed' : ''}>
                {(isMixed ? 'mixed: ' : '') + types.join(', ')}
              </small>
            </button>
            {isOpen && <Values path={path} isMixed={isMixed} {...props} />}
          </li>
        );
      })}
    </ul>
  );
}
