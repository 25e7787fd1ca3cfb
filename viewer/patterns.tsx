import type { JSX } from 'preact';
import { useAnswer } from './ask';
import { conditionOnPattern } from './conditions';
import { clockOf, grouped, visible } from './format';
import { Note, Problem, type PanelProps } from './parts';
import { choiceOf } from './view';

const LONGEST_PATTERN = 300;

export function PatternList({
  view,
  go,
  version,
  toldError,
}: PanelProps & { version: number }): JSX.Element {
  const { answer, error, isLoading } = useAnswer('patterns', choiceOf(view), version);
  if (error) return <Problem error={error} toldError={toldError} />;
  if (!answer) return <Note>Grouping the messages…</Note>;
  if (answer.patterns.length === 0) return <Note>No match has a message.</Note>;
  return (
    <div class="scroller" aria-busy={isLoading}>
      <table class="patterns">
        <caption>
          A # stands for a word with a digit.{' '}
          {view.since
            ? 'A pattern is new if no match had it before this window.'
            : 'Choose a window of time to see which patterns are new in it.'}
        </caption>
        <thead>
          <tr>
            <th class="number">Count</th>
            <th>First seen</th>
            <th>Pattern</th>
          </tr>
        </thead>
        <tbody>
          {answer.patterns.map(({ pattern, count, first, isNew }) => (
            <tr key={pattern}>
              <td class="number">{grouped(count)}</td>
              <td class="faint">{typeof first === 'string' && clockOf(first, view.zone)}</td>
              <td>
                <button
                  title="Show these records"
                  onClick={() =>
                    go({ w: [...view.w, conditionOnPattern(pattern)], tab: '', at: '' })
                  }
                >
                  {isNew && <mark>new</mark>} {visible(pattern.slice(0, LONGEST_PATTERN))}
                </button>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {answer.hasMore && <Note>Only the first {answer.patterns.length} are shown.</Note>}
    </div>
  );
}
