export default {
  testMatch: ['<rootDir>/test/**/*.test.mjs'],
  globalSetup: '<rootDir>/test/support/setup.mjs',
  testEnvironment: '<rootDir>/test/support/environment.mjs',
  // The tests run the built package, as users do.
  transform: {},
  modulePathIgnorePatterns: ['<rootDir>/bench/(node_modules|data)', '<rootDir>/build'],
  maxWorkers: '100%',
  testTimeout: 120_000,
};
