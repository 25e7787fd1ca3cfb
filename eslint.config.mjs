import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default typescript.config(
  { ignores: ['build/', 'dist/', '**/node_modules/', 'bench/data/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: 'error', 'prefer-const': 'error' },
  },
  { files: ['test/**'], languageOptions: { globals: globals.jest } },
  {
    files: ['lib/**/*.ts', 'types/**/*.ts', 'viewer/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/consistent-type-imports': 'error',
      // What few programs need is loaded on first use.
      '@typescript-eslint/no-require-imports': 'off',
      // Registers and tape words are numbers that stand for enum members.
      '@typescript-eslint/no-unsafe-enum-comparison': 'off',
    },
  },
);
