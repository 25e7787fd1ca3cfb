// What the page shows. All of it is in the address, so that Back and a link work.
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Choice } from '../lib/cli/view/protocol';

export interface View extends Choice {
  /** The field that stacks the histogram, or the one whose 99th percentile it shows. */
  by: string;
  p99: string;
  /** Where the list starts: a time, `oldest`, or empty for the newest record. */
  at: string;
  /** Empty, or `patterns`. */
  tab: string;
  /** Empty for local time, or `utc`. */
  zone: string;
}

export type Go = (change: Partial<View>) => void;

const TEXTS = ['q', 'since', 'until', 'by', 'p99', 'at', 'tab', 'zone'] as const;

function viewIn(search: string): View {
  const params = new URLSearchParams(search);
  const texts = Object.fromEntries(TEXTS.map((name) => [name, params.get(name) ?? '']));
  return { ...(texts as Omit<View, 'w'>), w: params.getAll('w') };
}

function searchOf(view: View): string {
  const params = new URLSearchParams(
    TEXTS.filter((name) => view[name]).map((name) => [name, view[name]]),
  );
  for (const condition of new Set(view.w)) params.append('w', condition);
  return params.size > 0 ? `?${params}` : '';
}

export function useView(): [View, Go] {
  const [search, setSearch] = useState(location.search);
  useEffect(() => addEventListener('popstate', () => setSearch(location.search)), []);
  const go: Go = (change) => {
    const next = searchOf({ ...viewIn(location.search), ...change });
    if (next !== location.search) history.pushState(null, '', location.pathname + next);
    setSearch(next);
  };
  return [useMemo(() => viewIn(search), [search]), go];
}

export function choiceOf({ q, w, since, until }: View): Choice {
  return { q, w, since, until };
}

export const EVERYTHING: Choice = { q: '', w: [], since: '', until: '' };
