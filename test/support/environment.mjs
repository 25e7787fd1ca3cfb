import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

const GLOBALS = `Array, ArrayBuffer, BigInt, Boolean, Buffer, DataView, Error, Float64Array, Function,
  JSON, Map, Math, Number, Object, Reflect, RegExp, Set, String, Symbol, Uint8Array, WeakMap`;

/** Each look-up of a global in Jest's sandbox calls into Node. A constant of the same name does not. */
export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    runInContext(`const { ${GLOBALS} } = globalThis;`, this.getVmContext());
  }
}
