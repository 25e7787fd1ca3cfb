// The platforms that the package has a binary for.
import { readFileSync } from 'node:fs';

export const ZIG = process.env.ZIG ?? 'zig';
export const RELEASE = [
  ...['-O3', '-g0', '-DNDEBUG', '-fPIC', '-fvisibility=hidden'],
  ...['-ffunction-sections', '-fdata-sections'],
];

/** The oldest that Node 20 runs on. */
const GLIBC = '2.28';

/** `file` is in prebuildify's layout, and `zig` is zig's name for the target. */
export const TARGETS = [
  ['linux', 'x64', 'glibc', `x86_64-linux-gnu.${GLIBC}`],
  ['linux', 'x64', 'musl', 'x86_64-linux-musl'],
  ['linux', 'arm64', 'glibc', `aarch64-linux-gnu.${GLIBC}`],
  ['linux', 'arm64', 'musl', 'aarch64-linux-musl'],
  ['darwin', 'x64', undefined, 'x86_64-macos.11.0'],
  ['darwin', 'arm64', undefined, 'aarch64-macos.11.0'],
  ['win32', 'x64', undefined, 'x86_64-windows-gnu'],
].map(([platform, arch, libc, zig]) => ({
  name: [platform, arch, libc].filter(Boolean).join('-'),
  file: `prebuilds/${platform}-${arch}/cborseek${libc ? `.${libc}` : ''}.node`,
  ...{ platform, arch, libc, zig },
}));

/** Stands in for a prebuilt binary in a package that was built from source. */
export const LOCAL_BUILD = `prebuilds/${process.platform}-${process.arch}/local.node`;

export function isThisMachine({ platform, arch, libc }) {
  const ours = process.report.getReport().header.glibcVersionRuntime ? 'glibc' : 'musl';
  return platform === process.platform && arch === process.arch && (!libc || libc === ours);
}

/** Those named, or all. */
export function chooseTargets(names) {
  const known = TARGETS.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`${unknown} is not one of ${known.join(', ')}`);
  return TARGETS.filter(({ name }) => names.length === 0 || names.includes(name));
}

const minorOf = (version) => Number(version.split('.')[1]);

function describeElf(bytes) {
  const text = bytes.toString('latin1');
  const versions = text.match(/(?<=\0GLIBC_)[\d.]+(?=\0)/g) ?? [];
  return {
    platform: 'linux',
    arch: { 62: 'x64', 183: 'arm64' }[bytes.readUInt16LE(18)],
    libc: { 'libc.so.6': 'glibc', 'libc.so': 'musl' }[/\0(libc\.so[.\d]*)\0/.exec(text)?.[1]],
    glibc: versions.sort((a, b) => minorOf(a) - minorOf(b)).at(-1),
  };
}

function describe(bytes) {
  if (bytes.toString('latin1', 0, 4) === '\x7fELF') return describeElf(bytes);
  if (bytes.readUInt32LE(0) === 0xfeedfacf) {
    const arch = { 0x1000007: 'x64', 0x100000c: 'arm64' }[bytes.readUInt32LE(4)];
    return { platform: 'darwin', arch };
  }
  if (bytes.toString('latin1', 0, 2) !== 'MZ') return {};
  const machine = bytes.readUInt16LE(bytes.readUInt32LE(0x3c) + 4);
  return { platform: 'win32', arch: { 0x8664: 'x64', 0xaa64: 'arm64' }[machine] };
}

/** Throws unless the binary's own headers say that it is for `target`. Returns what they say. */
export function checkBinary(path, target) {
  const found = describe(readFileSync(path));
  const summary = Object.values(found).filter(Boolean).join(' ') || 'no known system';
  if (['platform', 'arch', 'libc'].some((key) => found[key] !== target[key]))
    throw new Error(`${path} should be for ${target.name}, but is for ${summary}`);
  if (found.glibc && minorOf(found.glibc) > minorOf(GLIBC))
    throw new Error(`${path} needs glibc ${found.glibc}, which is newer than ${GLIBC}`);
  return summary;
}
