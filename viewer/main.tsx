import { render, type JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Status } from '../lib/cli/view/protocol';
import { ask, useAnswer } from './ask';
import { Chart } from './chart';
import { Fields } from './fields';
import { counted } from './format';
import { PatternList } from './patterns';
import { Problem } from './parts';
import { RecordList } from './records';
import { SearchBar } from './search';
import { Share } from './share';
import { choiceOf, EVERYTHING, useView } from './view';

const POLL_MS = 1000;
/** A window such as the last 15 minutes moves, also while the logs are quiet. */
const SLIDE_MS = 3000;

function useStatus(): { status?: Status; error?: string } {
  const [state, setState] = useState<{ status?: Status; error?: string }>({});
  useEffect(() => {
    const poll = async (): Promise<void> => {
      try {
        const status = await ask('status', EVERYTHING);
        setState((last) =>
          JSON.stringify(last) === JSON.stringify({ status }) ? last : { status },
        );
      } catch (error) {
        setState(({ status }) => ({ status, error: (error as Error).message }));
      }
      // A hidden tab gets no frames, and so keeps the server idle.
      setTimeout(() => requestAnimationFrame(() => void poll()), POLL_MS);
    };
    void poll();
  }, []);
  return state;
}

function Page({ files }: { files: Status }): JSX.Element {
  const [view, go] = useView();
  const [slides, setSlides] = useState(0);
  useEffect(() => {
    if (!/^\d+[a-z]+$/.test(view.since)) return undefined;
    const timer = setInterval(() => document.hidden || setSlides((count) => count + 1), SLIDE_MS);
    return () => clearInterval(timer);
  }, [view.since]);
  const status = useMemo(() => ({ ...files, version: files.version + slides }), [files, slides]);
  const [showsFields, setShowsFields] = useState(false);
  const { version } = status;
  const choice = choiceOf(view);
  const summary = useAnswer('summary', choice, version);
  const fields = useAnswer('fields', EVERYTHING, files.version);
  const shared = { view, go, version };
  const title = status.names.join(' ');
  useEffect(() => void (document.title = `${title} · cborseek`), [title]);

  return (
    <>
      <header>
        <h1 title={title}>
          cborseek <span>{title}</span>
        </h1>
        <SearchBar view={view} go={go} fields={fields.answer ?? []} summary={summary} />
      </header>
      <Chart {...shared} fields={fields.answer ?? []} toldError={summary.error} />
      <nav>
        <button
          class="only-narrow"
          aria-expanded={showsFields}
          onClick={() => setShowsFields(!showsFields)}
        >
          Fields
        </button>
        <div class="tabs" role="group" aria-label="What to list">
          {['Records', 'Patterns'].map((label, k) => (
            <button
              key={label}
              aria-pressed={(view.tab === 'patterns') === (k === 1)}
              onClick={() => go({ tab: k === 1 ? 'patterns' : '' })}
            >
              {label}
            </button>
          ))}
        </div>
        <output class="count" aria-label="Matches" aria-busy={summary.isLoading}>
          {summary.isLoading
            ? 'Counting…'
            : summary.answer && counted(summary.answer.count, 'match', 'matches')}
        </output>
        <Share choice={choice} command={summary.answer?.command} />
      </nav>
      <aside class={showsFields ? 'shown' : ''} aria-label="Fields">
        <Fields {...shared} fields={fields} toldError={summary.error} />
      </aside>
      <main>
        {view.tab === 'patterns' ? (
          <PatternList {...shared} toldError={summary.error} />
        ) : (
          <RecordList view={view} go={go} status={status} toldError={summary.error} />
        )}
      </main>
    </>
  );
}

function App(): JSX.Element {
  const { status, error } = useStatus();
  return (
    <>
      {error && (
        <div class="banner">
          <Problem error={error} />
        </div>
      )}
      {status && <Page files={status} />}
    </>
  );
}

render(<App />, document.body);
