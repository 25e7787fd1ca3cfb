import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Row } from '../lib/cli/view/protocol';
import { useAnswer } from './ask';
import { grouped, shownValue, visible } from './format';
import { Note, Problem, ValueActions, type PanelProps } from './parts';
import { placeOf } from './row-window';
import { EVERYTHING } from './view';

/** Laying out megabytes of text takes a browser seconds. */
const SHOWN_AT_FIRST = 10_000;

function Value({ json }: { json: string }): JSX.Element {
  const [isWhole, setIsWhole] = useState(false);
  const text = useMemo(() => shownValue(json), [json]);
  if (isWhole || text.length <= SHOWN_AT_FIRST) return <>{text}</>;
  return (
    <>
      {text.slice(0, SHOWN_AT_FIRST)}…{' '}
      <button onClick={() => setIsWhole(true)}>Show all {grouped(text.length)} characters</button>
    </>
  );
}

/** An open row: each field of its record. */
export function WholeRecord({
  row,
  view,
  go,
}: { row: Row } & Omit<PanelProps, 'toldError'>): JSX.Element {
  const { answer, error } = useAnswer('record', { ...EVERYTHING, place: placeOf(row) });
  if (error) return <Problem error={error} />;
  if (!answer) return <Note>Loading…</Note>;
  return (
    <table class="record">
      <caption>{visible(row.log)}</caption>
      <tbody>
        {answer.map(({ path, json }) => (
          <tr key={path}>
            <th scope="row">{visible(path) || '(the record)'}</th>
            <td>
              <ValueActions path={path} json={json} view={view} go={go} />
            </td>
            <td class="value">
              <Value json={json} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
