import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Plugin } from 'rolldown'

function noticeFor(dir: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'))
  const files = readdirSync(dir, { recursive: true }).map(String)
  const texts = files
    .filter(
      (file) => !file.includes('node_modules') && /^(licen[cs]e|3rd-party-licenses)(\.\w+)?$/i.test(basename(file)),
    )
    .map((file) => readFileSync(join(dir, file), 'utf8').trim())
  return [`${name} ${version} (${license})`, ...texts].join('\n\n')
}

/** The licences of the bundled packages ask that their notices go with every copy. */
export const notices = (idsInOtherBundles: string[]): Plugin => ({
  name: 'notices',
  generateBundle(_, bundle) {
    const ids = Object.values(bundle).flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []))
    const dirs = new Set(
      [...ids, ...idsInOtherBundles].flatMap((id) => /^\/.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []),
    )
    const source = [...dirs]
      .sort()
      .map(noticeFor)
      .join(`\n\n${'-'.repeat(80)}\n\n`)
    this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-NOTICES.txt', source: `${source}\n` })
  },
})
