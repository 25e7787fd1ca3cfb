// Serves a log over HTTP while another process appends to it.
//
//   node examples/serve.mjs LOG [PORT]
//
//   GET /traces/ID                  the record with that `trace`
//   GET /users/ID?before=POSITION   a user's records, newest first
//   GET /events?since=T&until=T     the records of a time window
import { createServer } from 'node:http';
import { CborseekError, openDataset } from 'cborseek';

const [file, port = '0'] = process.argv.slice(2);
const PAGE = 100;
const log = openDataset(file);

const ROUTES = {
  async traces(trace, _, signal) {
    const [record] = await log.query({ where: { trace }, limit: 1, signal }).toArray();
    return record;
  },
  async users(user, { before }, signal) {
    const end = before === undefined ? undefined : Number(before);
    const query = log.query({
      where: { user: Number(user) },
      end,
      reverse: true,
      limit: PAGE,
      signal,
    });
    const entries = [];
    for await (const entry of query.entries()) entries.push(entry);
    const records = entries.map(([, record]) => record);
    return { records, before: entries[PAGE - 1]?.[0] };
  },
  events: (_, { since, until }, signal) =>
    log.query({ since, until, limit: PAGE, signal }).toArray(),
};

async function answer(url, signal) {
  const { pathname, searchParams } = new URL(url, 'http://localhost');
  const [, route, id = ''] = pathname.split('/');
  if (!Object.hasOwn(ROUTES, route)) return undefined;
  // It costs only what has been appended since the last request.
  log.refresh();
  return ROUTES[route](decodeURIComponent(id), Object.fromEntries(searchParams), signal);
}

const server = createServer(async (request, response) => {
  const left = new AbortController();
  response.on('close', () => left.abort());
  const send = (status, body) =>
    response
      .writeHead(status, { 'content-type': 'application/json' })
      .end(JSON.stringify(body, (_, value) => (typeof value === 'bigint' ? `${value}` : value)));
  try {
    const found = await answer(request.url, left.signal);
    send(found === undefined ? 404 : 200, found ?? { error: 'not found' });
  } catch (error) {
    if (left.signal.aborted) return;
    const isTheirs =
      error instanceof URIError ||
      (error instanceof CborseekError && error.code === 'ERR_INVALID_ARGUMENT');
    if (!isTheirs) console.error(error);
    send(isTheirs ? 400 : 500, { error: isTheirs ? error.message : 'the log could not be read' });
  }
});
server.listen(Number(port), '127.0.0.1', () =>
  console.log(`http://127.0.0.1:${server.address().port}`),
);
