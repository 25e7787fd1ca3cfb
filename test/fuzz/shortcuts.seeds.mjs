export { default } from './scan.seeds.mjs';
