// Installs what only some suites need, apart from the project's own packages, so that `npm ci` stays quick.

import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** Does `work` unless the files of `dir` that it is made from are as they were the last time. */
export async function unlessFresh(dir, stamp, inputs, work) {
  const at = (file) => join(dir, file)
  const hash = inputs.reduce((sum, file) => sum.update(file).update(readFileSync(at(file))), createHash('sha256'))
  const digest = hash.digest('hex')
  if (existsSync(at(stamp)) && readFileSync(at(stamp), 'utf8') === digest) return
  await work()
  writeFileSync(at(stamp), digest)
}

/** Installs the packages of the lock file in `dir`, with no install scripts. `afterwards` may run some. */
export const installPackages = (dir, what, afterwards = () => {}) =>
  unlessFresh(dir, 'node_modules/.stamp', ['package-lock.json'], () => {
    console.log(`Installing ${what}`)
    const args = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--prefix', dir]
    execFileSync('npm', args, { cwd: dir, stdio: 'inherit' })
    return afterwards()
  })
