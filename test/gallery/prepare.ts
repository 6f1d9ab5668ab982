import { cpSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { installPackages, unlessFresh } from '../support/install.ts'

// Installs the gallery's libraries and bundles its pages into dist/, each only if what it is made from has changed.

const HERE = fileURLToPath(new URL('.', import.meta.url))
const at = (...parts) => join(HERE, ...parts)
const STYLES = {
  'element-plus.css': 'node_modules/element-plus/dist/index.css',
  'editors.css': 'node_modules/quill/dist/quill.snow.css',
}

await installPackages(HERE, 'the libraries of the widget gallery')

const pages = readdirSync(at('pages')).map((file) => `pages/${file}`)
await unlessFresh(
  HERE,
  'dist/.stamp',
  ['package-lock.json', 'prepare.ts', 'choices.js', 'app.js', 'react-app.jsx', 'shadcn.jsx', ...pages],
  async () => {
    const { build } = await import('rolldown')
    rmSync(at('dist'), { recursive: true, force: true })
    await build({
      cwd: HERE,
      input: pages.filter((file) => /\.jsx?$/.test(file)).map((file) => at(file)),
      tsconfig: false,
      transform: { define: { 'process.env.NODE_ENV': '"production"' } },
      // The libraries' "use client" means nothing here.
      onLog: (level, log, report) => log.code !== 'MODULE_LEVEL_DIRECTIVE' && report(level, log),
      output: { dir: at('dist'), minify: true },
    })
    for (const file of pages.filter((page) => !/\.jsx?$/.test(page)))
      cpSync(at(file), at(file.replace('pages', 'dist')))
    for (const [name, file] of Object.entries(STYLES)) cpSync(at(file), at('dist', name))
  },
)
