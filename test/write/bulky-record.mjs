/** Some span many pages, since a kill can only cut a write between two of those. */
export const bulkyRecord = (n) => ({
  n,
  [`key${n % 5}`]: String(n).repeat(n % 97 === 0 ? 20_000 : n % 30),
});
