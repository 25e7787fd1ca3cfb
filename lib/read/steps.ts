import { Encoder } from '../codec/encoder';
import { encodeSettings } from '../codec/options';
import { Keyword } from '../codec/values';
import { invalidArgument, isBytes } from '../core/arguments';
import { core, registers } from '../core/addon';

/** A key in a map, or a position in an array, which counts from the end if it is negative. */
export type Step = string | number | bigint | boolean | null | Uint8Array | Keyword;

const encoder = new Encoder(encodeSettings(), 1024);
let lent: Uint8Array | undefined;

function writeSteps(steps: readonly Step[]): void {
  encoder.clear();
  for (const step of steps) {
    if (typeof step === 'string') encoder.text(step);
    else if (typeof step === 'number') encoder.number(step + 0);
    else encoder.item(checked(step));
  }
}

/** @internal Encodes steps as a CBOR sequence, which is valid until the next look-up. */
export function encodeSteps(steps: readonly Step[]): Uint8Array {
  writeSteps(steps);
  return encoder.buffer.subarray(0, encoder.at);
}

/** @internal Encodes steps where `followSteps` looks for them. */
export function loadSteps(steps: readonly Step[]): void {
  writeSteps(steps);
  if (lent !== encoder.buffer) core.useSteps((lent = encoder.buffer));
  registers[Native.Register.A] = encoder.at;
}

function checked(step: unknown): unknown {
  const scalar = typeof step === 'bigint' || typeof step === 'boolean' || step === null;
  if (scalar || step instanceof Keyword || isBytes(step)) return step;
  throw invalidArgument('a step', 'a key or a position', step);
}
