import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Script } from 'node:vm'

// Bundled on its own as dist/launcher.cjs. Compiling is a fifth of a short command's time, and Node 20 has no
// compile cache, so this keeps V8's bytecode beside the build, where an upgrade removes it.

const CACHE = join(__dirname, '.cache')

function readCache(file: string): Buffer | undefined {
  try {
    return readFileSync(file)
  } catch {
    return undefined
  }
}

function writeCaches(scripts: Map<string, Script>): void {
  try {
    // Under sudo this would leave files that the install's owner cannot remove.
    if (statSync(__dirname).uid !== process.getuid?.()) return
    mkdirSync(CACHE, { recursive: true })
    for (const [file, script] of scripts) {
      writeFileSync(`${file}.${process.pid}`, script.createCachedData())
      renameSync(`${file}.${process.pid}`, file)
    }
  } catch {
    // A read-only install simply goes without.
  }
}

/** Runs a chunk of the build, and those that it requires, from cached bytecode where there is some. */
export function launch(entry: string): void {
  // Deno has a cache of its own.
  if ('Deno' in globalThis) return void require(entry).script.main()
  // Only the functions that ran are saved, so each command has its own set.
  const command = /(?<=^|"cmd": ?")[a-z]{1,20}(?=$|")/.exec(process.argv[2] ?? '')?.[0]
  const key = [process.version, process.arch, command].join('-')
  const modules = new Map<string, { exports: object }>()
  const uncached = new Map<string, Script>()

  function load(id: string): unknown {
    if (!id.startsWith('./')) return require(id)
    const loaded = modules.get(id)
    if (loaded) return loaded.exports
    const filename = join(__dirname, id)
    const module = { exports: {} }
    modules.set(id, module)
    const cacheFile = join(CACHE, `${key}-${id.slice(2).replaceAll('/', '-')}.bin`)
    const cachedData = readCache(cacheFile)
    const code = readFileSync(filename, 'utf8').replace(/^#!.*/, '')
    const script = new Script(`(function (exports, require, module, __filename) {${code}\n})`, { filename, cachedData })
    if (!cachedData || script.cachedDataRejected) uncached.set(cacheFile, script)
    script.runInThisContext()(module.exports, load, module, filename)
    return module.exports
  }

  process.on('exit', (code) => {
    // A command that ran to its answer, be that yes or no.
    if (code <= 1 && uncached.size > 0) writeCaches(uncached)
  })
  const { script } = load(entry) as { script: { main(): void } }
  script.main()
}
