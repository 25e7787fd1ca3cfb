// A network file system may return fewer bytes than were asked for.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { compress } from 'cborseek';
import { runScript, scratch } from '../../support/index.mjs';
import { records, sealed } from '../../support/logs.mjs';

const newFile = scratch();
const onLinux = process.platform === 'linux' ? test : test.skip;

/** Stands in for `pread`, and prints a dot for each read that it shortens. Node's loader needs whole ones. */
const SHIM = `
  #include <stdlib.h>
  #include <sys/syscall.h>
  #include <unistd.h>
  ssize_t pread64(int file, void* into, size_t size, off_t at) {
    if (size > 7 && getenv("LOADED") && write(2, ".", 1) == 1) size = 7;
    return syscall(SYS_pread64, file, into, size, at);
  }
  ssize_t pread(int file, void* into, size_t size, off_t at) { return pread64(file, into, size, at); }`;

onLinux('reads of at most 7 bytes give the same index, seek table and records', async () => {
  const [plain, shim] = [newFile(), newFile('shim.so')];
  execFileSync('cc', ['-shared', '-fPIC', '-xc', '-o', shim, '-'], { input: SHIM });
  writeFileSync(plain, await sealed(records(0, 300)));
  const { output } = await compress(plain, undefined, { frameSize: 1024 });

  const read = (file, env) =>
    runScript(
      `import { openSequence } from 'cborseek';
       process.env.LOADED = 'yes';
       const log = openSequence(process.argv[1]);
       console.log(JSON.stringify({ info: log.info(), records: [...log] }));`,
      { args: [file], env: { ...process.env, ...env } },
    );
  for (const file of [plain, output]) {
    const short = read(file, { LD_PRELOAD: shim });
    expect(short.stderr).toMatch(/^\.+$/);
    expect(short.stdout).toBe(read(file).stdout);
    expect(JSON.parse(short.stdout).records).toEqual(records(0, 300));
  }
});
