/**
 * @internal Gives the values of each batch in turn, for `for await`. An async generator would cost
 * several promises for each. `check` may throw before any value.
 */
export function eachOf<T>(
  batches: AsyncGenerator<readonly T[], void>,
  check: () => void = () => {},
): AsyncGenerator<T, void> {
  let values: readonly T[] = [];
  let next = 0;
  /** The last call that had to wait, which later ones must follow. */
  let waiting: Promise<unknown> | undefined;

  function inTurn(step: () => Promise<IteratorResult<T, void>>): Promise<IteratorResult<T, void>> {
    const result = (waiting ? waiting.then(step, step) : step()).finally(() => {
      if (waiting === result) waiting = undefined;
    });
    return (waiting = result);
  }

  async function end(ending: () => Promise<unknown>): Promise<IteratorReturnResult<void>> {
    values = [];
    await ending();
    return { done: true, value: undefined };
  }

  async function refill(): Promise<IteratorResult<T, void>> {
    while (next >= values.length) {
      const batch = await batches.next();
      if (batch.done) return batch;
      [values, next] = [batch.value, 0];
    }
    try {
      check();
    } catch (error) {
      return end(() => batches.throw(error));
    }
    return { done: false, value: values[next++]! };
  }

  return {
    next() {
      if (waiting || next >= values.length) return inTurn(refill);
      try {
        check();
      } catch {
        return inTurn(refill);
      }
      return Promise.resolve({ done: false, value: values[next++]! });
    },
    return: () => inTurn(() => end(() => batches.return())),
    throw: (error) => inTurn(() => end(() => batches.throw(error))),
    [Symbol.asyncIterator]() {
      return this;
    },
  } as AsyncGenerator<T, void>;
}
