// Small parts that several panels use.
import type { ComponentChildren, JSX } from 'preact';
import { conditionOn } from './conditions';
import { EVERYTHING, type Go, type View } from './view';

/** What every panel is given. */
export interface PanelProps {
  view: View;
  go: Go;
  /** The error that the search box shows, which a panel need not repeat. */
  toldError: string | undefined;
}

export function Note({ children }: { children: ComponentChildren }): JSX.Element {
  return <p class="note">{children}</p>;
}

export function Problem({ error, toldError }: { error: string; toldError?: string }): JSX.Element {
  if (error === toldError)
    return <Note>Nothing can be shown. The reason is under the search box.</Note>;
  return (
    <p class="problem" role="alert">
      {error}
    </p>
  );
}

/** A longer value would not fit in the address. */
const LONGEST_VALUE = 2000;

/** Buttons that include a value, exclude it, or show its records in every log. */
export function ValueActions({
  path,
  json,
  exact,
  view,
  go,
}: {
  path: string;
  json?: string;
  exact?: boolean;
  view: View;
  go: Go;
}): JSX.Element {
  if ((json?.length ?? 0) > LONGEST_VALUE) return <span class="actions" />;
  const subject = json === undefined ? `records with no ${path}` : `${path} ${json.slice(0, 80)}`;
  const action = (sign: string, label: string, change: Partial<View>): JSX.Element => (
    <button title={label} aria-label={label} onClick={() => go({ ...change, at: '' })}>
      {sign}
    </button>
  );
  return (
    <span class="actions">
      {action('+', `Include ${subject}`, { w: [...view.w, conditionOn(path, json, { exact })] })}
      {action('−', `Exclude ${subject}`, {
        w: [...view.w, conditionOn(path, json, { exact, includes: false })],
      })}
      {action('→', `Show ${subject} in every log, with no other filter`, {
        ...EVERYTHING,
        w: [conditionOn(path, json, { exact })],
        tab: '',
      })}
    </span>
  );
}
