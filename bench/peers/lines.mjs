/** One string for each line, which is quicker than one for a chunk once any line is not ASCII. */
export function parseLines(bytes, visit) {
  for (let start = 0, end; (end = bytes.indexOf(10, start)) >= 0; start = end + 1)
    visit(JSON.parse(bytes.utf8Slice(start, end)));
}

/** The `JSON.parse` loop: how many of the lines in a stream of chunks are errors. */
export async function countErrorLines(chunks) {
  let count = 0;
  let rest = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = Buffer.concat([rest, chunk]);
    parseLines(bytes, (record) => (count += Number(record.level === 'error')));
    rest = bytes.subarray(bytes.lastIndexOf(10) + 1);
  }
  return count;
}
