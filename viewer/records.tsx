// The list of matches. It follows the logs while it is at the top, and holds still while one reads.
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Row, Status } from '../lib/cli/view/protocol';
import { baseName, clockOf, timeOf, visible } from './format';
import { Note, Problem, type PanelProps } from './parts';
import { WholeRecord } from './record';
import { keyOf, RowWindow } from './row-window';
import { choiceOf } from './view';

/** More rows are fetched when an end of the window is this near. */
const NEAR_PIXELS = 600;

function Line({ row, zone, showsLog }: { row: Row; zone: string; showsLog: boolean }): JSX.Element {
  const { time, level, log, message, fields } = row;
  return (
    <>
      {time && <time dateTime={time}>{clockOf(time, zone)}</time>}
      {(time ?? level) && <span class={`level text-${level}`}>{level}</span>}
      {showsLog && (
        <span class="log" title={log}>
          {visible(baseName(log))}
        </span>
      )}
      <span class="text">
        {message && <span class="message">{visible(message)} </span>}
        <span class={message ? 'faint' : ''}>
          {fields !== '{}' ? fields : !(message ?? time ?? level) && '(an erased or empty record)'}
        </span>
      </span>
    </>
  );
}

/** The first row in sight, and its distance from the top. */
function anchorIn(scroller: HTMLElement): { item: HTMLElement; top: number } | undefined {
  const item = [...scroller.querySelectorAll<HTMLElement>('.row')].find(
    ({ offsetTop, offsetHeight }) => offsetTop + offsetHeight > scroller.scrollTop,
  );
  return item && { item, top: item.offsetTop - scroller.scrollTop };
}

export function RecordList({
  view,
  go,
  status,
  toldError,
}: PanelProps & { status: Status }): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const [opened, setOpened] = useState<ReadonlySet<string>>(new Set());
  const [isAtTop, setIsAtTop] = useState(true);
  // Counts the requests to start again where the address already says.
  const [restarts, setRestarts] = useState(0);
  const [shown, setShown] = useState<{ change: string; anchor: ReturnType<typeof anchorIn> }>();
  const choice = choiceOf(view);
  const held = useMemo(
    () =>
      new RowWindow(choice, (change) => setShown({ change, anchor: anchorIn(scroller.current!) })),
    [JSON.stringify(choice), view.at, restarts],
  );
  const { rows, more, error, isLoading } = held;
  const seen = useRef(status);

  useEffect(() => {
    seen.current = status;
    setOpened(new Set());
    void held.start(view.at);
    return () => held.cancel();
  }, [held]);

  const fill = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current!;
    setIsAtTop(scrollTop < 1);
    if (scrollHeight - scrollTop - clientHeight < NEAR_PIXELS) void held.extend('older');
    if (scrollTop < NEAR_PIXELS) void held.extend('newer');
  };
  useLayoutEffect(() => {
    const [list, { change, anchor } = { change: 'top' }] = [scroller.current!, shown];
    if (change !== 'moved') list.scrollTop = change === 'top' ? 0 : list.scrollHeight;
    else if (anchor?.item.isConnected) list.scrollTop = anchor.item.offsetTop - anchor.top;
    fill();
  }, [shown]);

  const isFollowing = view.at === '' && isAtTop && opened.size === 0 && !more.newer;
  useEffect(() => {
    const { version, epoch } = seen.current;
    const wasReplaced = epoch !== status.epoch;
    if (held.isBusy || !(wasReplaced || (isFollowing && version !== status.version))) return;
    seen.current = status;
    // What was erased must go from the screen too, so the list starts again at the same moment.
    const inSight = anchorIn(scroller.current!)?.item.querySelector('time')?.dateTime;
    if (wasReplaced) setOpened(new Set());
    void held.start(isFollowing ? '' : (inSight ?? ''));
  }, [status, isFollowing, shown]);

  const jump = (at: string): void => {
    if (at === view.at) setRestarts(restarts + 1);
    go({ at });
    scroller.current!.focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    const items = [...scroller.current!.querySelectorAll('.row')];
    const current = items.findIndex((item) => item.contains(document.activeElement));
    const next = current < 0 ? anchorIn(scroller.current!)?.item : items[current + (step ?? 0)];
    if (step) next?.querySelector('button')!.focus();
    else if (event.key === 'Home' || event.key === 'End') jump(event.key === 'End' ? 'oldest' : '');
    else if (event.key === 'Escape') setOpened(new Set());
    else return;
    event.preventDefault();
  };
  const toggle = (key: string): void => {
    const next = new Set(opened);
    if (!next.delete(key)) next.add(key);
    setOpened(next);
  };
  const isFiltered = Object.values(choice).some((part: string | string[]) => part.length > 0);

  return (
    <>
      <div class="list-tools">
        <span class={isFollowing ? 'live' : 'faint'} role="status">
          {isFollowing ? 'Following new records' : 'Paused'}
        </span>
        <button onClick={() => jump('')}>Newest</button>
        <button onClick={() => jump('oldest')}>Oldest</button>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            const clock = new FormData(event.currentTarget).get('moment') as string;
            // The whole of that second, since the list runs backwards.
            jump(timeOf(clock, view.zone).replace('.000', '.999'));
          }}
        >
          <input
            key={`${view.zone} ${rows.length > 0}`}
            name="moment"
            type="datetime-local"
            step="1"
            required
            aria-label="The moment to jump to"
            ref={(input) => {
              if (input && !input.value && rows[0]?.time)
                input.value = clockOf(rows[0].time, view.zone).slice(0, 19);
            }}
          />
          <button>Jump</button>
        </form>
      </div>
      <div
        ref={scroller}
        class="scroller"
        tabIndex={0}
        role="region"
        aria-label="Records"
        aria-busy={isLoading}
        onScroll={fill}
        onKeyDown={onKeyDown}
      >
        <ol>
          {rows.map((row) => {
            const key = keyOf(row);
            return (
              <li key={key} class="row">
                <button
                  class="line"
                  tabIndex={-1}
                  aria-expanded={opened.has(key)}
                  onClick={() => toggle(key)}
                >
                  <Line row={row} zone={view.zone} showsLog={status.logs > 1} />
                </button>
                {opened.has(key) && <WholeRecord row={row} view={view} go={go} />}
              </li>
            );
          })}
        </ol>
        {error ? (
          <Problem error={error} toldError={toldError} />
        ) : isLoading || more.older ? (
          <Note>Loading…</Note>
        ) : rows.length > 0 ? (
          <Note>There are no older matches.</Note>
        ) : (
          <Note>
            {isFiltered
              ? 'No record matches. Try a wider window of time, or fewer filters.'
              : 'There are no records yet. New ones will appear here.'}
          </Note>
        )}
      </div>
    </>
  );
}
