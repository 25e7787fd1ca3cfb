import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createWriter } from 'cborseek';

export default function seeds() {
  const folder = mkdtempSync(join(tmpdir(), 'cborseek-'));
  const file = join(folder, 'a');
  const all = [{}, { summarize: ['n'], dictionary: true }, { nodes: 'all', stride: 3 }].flatMap(
    (options) => {
      const writer = createWriter(file, { mode: 'overwrite', ...options });
      for (let n = 0; n < 1300; n++) {
        writer.write({ n: n % 7, list: new Array(n === 9 ? 200 : 1).fill(1) });
        if (n % 600 === 599) writer.sync();
      }
      const checkpoint = readFileSync(join(folder, '.a.checkpoint'));
      const length = Buffer.from(Uint16Array.of(checkpoint.length).buffer);
      const live = Buffer.concat([length, checkpoint, readFileSync(file)]);
      writer.close();
      const [none, sealed] = [Buffer.alloc(2), readFileSync(file)];
      const joined = Buffer.concat([none, sealed, Buffer.of(0xa0), sealed, Buffer.alloc(40)]);
      return [live, Buffer.concat([none, sealed]), joined];
    },
  );
  rmSync(folder, { recursive: true });
  return all;
}
