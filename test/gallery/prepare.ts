import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

// Installs the gallery's libraries and bundles its pages into dist/, each only if what it is made from has changed.

const HERE = fileURLToPath(new URL('.', import.meta.url))
const at = (...parts) => join(HERE, ...parts)
const STYLES = {
  'element-plus.css': 'node_modules/element-plus/dist/index.css',
  'editors.css': 'node_modules/quill/dist/quill.snow.css',
}

async function unlessFresh(stamp, inputs, work) {
  const hash = inputs.reduce((sum, file) => sum.update(file).update(readFileSync(at(file))), createHash('sha256'))
  const digest = hash.digest('hex')
  if (existsSync(at(stamp)) && readFileSync(at(stamp), 'utf8') === digest) return
  await work()
  writeFileSync(at(stamp), digest)
}

await unlessFresh('node_modules/.stamp', ['package-lock.json'], () => {
  console.log('Installing the libraries of the widget gallery')
  const args = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--prefix', HERE]
  execFileSync('npm', args, { cwd: HERE, stdio: 'inherit' })
})

const pages = readdirSync(at('pages')).map((file) => `pages/${file}`)
await unlessFresh(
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
