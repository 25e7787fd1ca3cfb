// `cborseek/winston`. Only this entry point loads `winston-transport`.
export { CborseekTransport, type CborseekTransportOptions } from './transport';
