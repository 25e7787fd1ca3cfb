import { CborseekError, type ErrorCode } from '../core/errors';

const SHOWN_STEPS = 24;

/** Why a value cannot be encoded. Each container that it passes on its way up adds its own step. */
export class Refusal extends Error {
  /** Innermost first. */
  private readonly trail: { container: object; step: string }[] = [];

  constructor(
    reason: string,
    private readonly code: ErrorCode = 'ERR_UNENCODABLE',
    /** For a cycle: the container that was met again. */
    private readonly repeated?: object,
  ) {
    super(reason);
  }

  /** Notes the step on a refusal, and returns any error for throwing on. */
  static through(error: unknown, container: object, key: unknown): unknown {
    if (error instanceof Refusal) error.trail.push({ container, step: stepTo(key) });
    return error;
  }

  toError(): CborseekError {
    const trail = this.trail.toReversed();
    // A cycle is noticed only after a few rounds, and reported at the end of the first.
    const seen = new Set<object>();
    const round = this.repeated
      ? trail.findIndex(({ container }) => seen.size === seen.add(container).size)
      : -1;
    const steps = (round < 0 ? trail : trail.slice(0, round)).map(({ step }) => step);
    const shown = steps.length > SHOWN_STEPS ? [...steps.slice(0, SHOWN_STEPS), '…'] : steps;
    return new CborseekError(this.code, `cannot encode $${shown.join('')}: ${this.message}`);
  }
}

function stepTo(key: unknown): string {
  if (typeof key === 'string')
    return /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  return typeof key === 'number' || typeof key === 'bigint' ? `[${key}]` : '[…]';
}
