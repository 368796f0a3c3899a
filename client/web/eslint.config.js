// Run from the repository's top, so that it covers tests/web too.
import js from '@eslint/js';
import globals from 'globals';
import { fileURLToPath } from 'node:url';
import typescript from 'typescript-eslint';

const markupProperties = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default [
  { ignores: ['client/web/generated/'] },
  js.configs.recommended,
  { files: ['**/*.{js,mjs}'], languageOptions: { globals: globals.node } },
  { files: ['tests/web/**'], languageOptions: { globals: globals.browser } },
  ...typescript.configs.recommendedTypeChecked.map((each) => ({ ...each, files: ['**/*.ts'] })),
  {
    files: ['**/*.ts'],
    languageOptions: {
      parserOptions: {
        projectService: true,
        tsconfigRootDir: fileURLToPath(new URL('.', import.meta.url)),
      },
    },
    rules: {
      'no-restricted-properties': [
        'error',
        ...markupProperties.map((property) => ({ property, message: 'Names must stay text.' })),
      ],
    },
  },
];
