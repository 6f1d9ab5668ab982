import { readdirSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, resolve } from 'node:path'
import { build, type Plugin } from 'rolldown'
import { fillRuntime } from './fill-runtime.ts'
import { notices } from './notices.ts'
import { reportPage } from './report-page.ts'
import { schemas } from './schemas.ts'

const require = createRequire(import.meta.url)
const scripts = readdirSync('scripts').map((file) => basename(file, '.ts'))

/** gray-matter gets our parser as its engine, so the 300 KB of its own older one would only slow start-up. */
const withoutSecondYaml: Plugin = {
  name: 'without-second-yaml',
  resolveId: (id, importer) => (id === 'js-yaml' && importer?.includes('/gray-matter/') ? '\0unused-yaml' : undefined),
  load: (id) => (id === '\0unused-yaml' ? 'module.exports = { safeLoad() {}, safeDump() {} }' : undefined),
}

/** secretlint's profiler keeps every timing mark and searches them all for each new one, which is quadratic. */
const withoutProfiler: Plugin = {
  name: 'without-profiler',
  resolveId: (id) => (id === '@secretlint/profiler' ? '\0unused-profiler' : undefined),
  load: (id) => (id === '\0unused-profiler' ? 'export const secretLintProfiler = { mark() {} }' : undefined),
}

/** Small modules that are needed together. Each chunk costs two reads at start-up, and a chain's step had thirty. */
const CHUNK_GROUPS = [
  {
    name: 'store',
    test: /hooks\/shapes|lib\/core\/(store\/|lists|checksum|schema\/(ajv|violations)|files\/(links|write|package-root)|process\/table|text\/json\.)/,
  },
  // Left in the entry point's own chunk, this would be exported a second time, for the plugins' entry point.
  { name: 'plugin', test: /hooks\/plugin\.ts/ },
  { name: 'chains', test: /hooks\/chain-schema|lib\/chains\/(file\/|run\/(?!gate|start))/ },
]

const report = await reportPage()
rmSync('dist', { recursive: true, force: true })
// CommonJS in lazily loaded chunks, because an agent pays for start-up on every call.
await build({
  input: {
    index: 'hooks/index.ts',
    plugins: 'plugins/index.ts',
    testing: 'lib/testing/index.ts',
    ...Object.fromEntries(scripts.map((name) => [`${name}.main`, `scripts/${name}.ts`])),
  },
  platform: 'node',
  external: ['jiti', 'typescript'],
  preserveEntrySignatures: 'allow-extension',
  resolve: {
    alias: {
      // zx's ESM entry fails on Deno once bundled.
      'zx/core': require.resolve('zx/core'),
      // For Node, the MCP SDK brings 300 KB of its own copy of ajv. For browsers, it has a small validator.
      '@modelcontextprotocol/server/_shims': resolve('node_modules/@modelcontextprotocol/server/dist/shimsBrowser.mjs'),
    },
    // jsonc-parser's `main` is UMD, whose requires a bundler cannot follow.
    mainFields: ['module', 'main'],
  },
  // gray-matter's engine for `---js` frontmatter, which we replace with one that throws.
  checks: { eval: false },
  plugins: [await schemas(), withoutSecondYaml, withoutProfiler, notices(report.moduleIds)],
  output: {
    dir: 'dist',
    format: 'cjs',
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name]-[hash].cjs',
    dynamicImportInCjs: false,
    comments: false,
    codeSplitting: { includeDependenciesRecursively: false, groups: CHUNK_GROUPS },
  },
})
await build({ input: 'build/launcher.ts', platform: 'node', output: { file: 'dist/launcher.cjs', format: 'cjs' } })
await build({
  input: 'lib/core/process/watchdog-main.ts',
  platform: 'node',
  output: { file: 'dist/watchdog.cjs', format: 'cjs' },
})
await build({
  input: 'lib/worker/heartbeat-main.ts',
  platform: 'node',
  output: { file: 'dist/heartbeat.cjs', format: 'cjs' },
})
await build({ input: 'lib/cli/bridge-main.ts', platform: 'node', output: { file: 'dist/bridge.cjs', format: 'cjs' } })
writeFileSync('dist/report-page.js', report.code)
await build({ input: 'action/main.ts', platform: 'node', output: { file: 'dist/action.cjs', format: 'cjs' } })
writeFileSync('dist/fill-runtime.json', JSON.stringify(await fillRuntime()))
await build({
  input: 'lib/pages/in-page/inspect.ts',
  output: { file: 'dist/inspect.js', format: 'iife', name: 'inspect' },
})
for (const name of scripts) {
  const stub = `#!/usr/bin/env node\nrequire('./launcher.cjs').launch('./${name}.main.cjs')\n`
  writeFileSync(`dist/${name}.cjs`, stub, { mode: 0o755 })
}
