// Serves a folder on loopback, and waits 30 ms before each reply. It sends its parent its origin.
import { createReadStream, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream';
import { setTimeout } from 'node:timers/promises';

const server = createServer(async ({ url, method, headers }, response) => {
  await setTimeout(30);
  const file = join(process.argv[2], basename(url));
  const { size, mtimeMs } = statSync(file);
  const [isRange, from = '0', to = ''] = /^bytes=(\d*)-(\d*)$/.exec(headers.range ?? '') ?? [];
  const start = from === '' ? Math.max(size - to, 0) : Number(from);
  const end = from === '' || to === '' ? size - 1 : Math.min(Number(to), size - 1);
  const range = isRange && { 'content-range': `bytes ${start}-${end}/${size}` };
  response.writeHead(isRange ? 206 : 200, {
    etag: `"${mtimeMs}"`,
    'content-length': end - start + 1,
    ...range,
  });
  if (method === 'HEAD') response.end();
  else pipeline(createReadStream(file, { start, end, highWaterMark: 2 ** 20 }), response, () => {});
});
server.listen(0, '127.0.0.1', () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on('disconnect', () => process.exit());
