export { Printer, type PrintFormat, type PrintLosses, type PrintOptions } from './printer';
