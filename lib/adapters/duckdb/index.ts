// The public API of `cborseek/duckdb`.
export { registerLog } from './register';
