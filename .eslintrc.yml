root: true
extends: eslint:recommended
env: { browser: true, es6: true }
globals: { BigInt: readonly }
parserOptions: { ecmaVersion: 2019 }
