/**
 * The suites that have a section in the manual, in the order of a run. The chart is complete after
 * `remote` and the README after `large`, so a run that is stopped early has the most visible figures.
 * `scans` must come before the suites that share its files, because it reads them freshly written.
 */
export const PUBLISHED = [
  'records',
  'scans',
  'stripes',
  'search',
  'queries',
  'command',
  'start',
  'text',
  'logging',
  'codec',
  'export',
  'etl',
  'remote',
  'large',
  'roles',
  'pool',
  'checksums',
  'documents',
  'names',
  'files',
  'compression',
  'editing',
  'changing',
  'growth',
  'query-growth',
  'strides',
  'scale',
  'viewer',
  'records:zeek',
  'records:earthquakes',
  'records:trace',
];

export const SUITES = [...PUBLISHED, 'features'];
