import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Choice } from '../lib/cli/view/protocol';
import { addressOf } from './ask';

const COPIED_MS = 1500;

/** The command that gives the same matches, and those matches as files. */
export function Share({
  choice,
  command,
}: {
  choice: Choice;
  command: string | undefined;
}): JSX.Element {
  const [isCopied, setIsCopied] = useState(false);
  if (command === undefined) return <div class="share" />;
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(command);
    setIsCopied(true);
    setTimeout(() => setIsCopied(false), COPIED_MS);
  };
  return (
    <div class="share">
      <code aria-label="The equal command" title={command}>
        {command}
      </code>
      <button aria-label="Copy the command" onClick={() => void copy()}>
        {isCopied ? 'Copied' : 'Copy'}
      </button>
      {['NDJSON', 'CSV'].map((format) => (
        <a
          key={format}
          class="button"
          aria-label={`Download the matches as ${format}`}
          href={addressOf(`matches.${format.toLowerCase()}`, choice)}
          download
        >
          ↓ {format}
        </a>
      ))}
    </div>
  );
}
