let allowed = true;

/** The function that `source` spells, which sees `scope`. Nothing if the runtime forbids generated code. */
export function compile<F>(source: string, scope: Record<string, unknown>): F | undefined {
  if (!allowed) return undefined;
  try {
    const names = Object.keys(scope).join();
    // eslint-disable-next-line @typescript-eslint/no-implied-eval
    const make = new Function(
      'scope',
      `'use strict'; const { ${names} } = scope; return ${source}`,
    );
    return (make as (own: typeof scope) => F)(scope);
  } catch (error) {
    // Any other error, such as a full stack, is no reason to give up for good.
    if ((error as Error).name === 'EvalError') allowed = false;
    return undefined;
  }
}
