// How a measured number is written.

export const digits = (value) =>
  Number(value.toPrecision(value < 10 ? 2 : 3)).toLocaleString('en-US', {
    maximumFractionDigits: 6,
  });

export function duration(seconds) {
  // Rounded first, so that 999.7 ms becomes 1 s.
  const rounded = Number(seconds.toPrecision(3));
  const [unit, size] = Object.entries({ s: 1, ms: 1e-3, µs: 1e-6 }).find(
    ([, size]) => rounded >= size,
  ) ?? ['ns', 1e-9];
  return `${Number((rounded / size).toPrecision(3))} ${unit}`;
}

export const timing = (time) =>
  time ? `${duration(time.median)} ±${Math.round(100 * time.spread)}%` : '';
export const megabytes = (bytes) => `${digits(bytes / 1e6)} MB`;
