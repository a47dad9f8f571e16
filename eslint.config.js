import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const browserScripts = 'crates/web/assets/**/*.js';

export default defineConfig(
  globalIgnores(['target/', 'fuzz/target/', '**/dist/', '**/.next/', '**/next-env.d.ts']),
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error' } },
  { ignores: [browserScripts], languageOptions: { globals: globals.node } },
  { files: [browserScripts, 'e2e/**/*.js'], languageOptions: { globals: globals.browser } },
  {
    files: ['sdk/*/src/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
);
