import { registers } from '../core/addon';

/** Puts a place where the next call into the core looks for it. `Native.Register` describes its parts. */
export function loadPlace(item: number, offset: number, context: number): void {
  registers[Native.Register.Item] = item;
  registers[Native.Register.Offset] = offset;
  registers[Native.Register.Context] = context;
}
