import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { PROJECT, sandbox } from './sandbox.ts'

export const corpusPath = (path) => resolve(PROJECT, process.env.CORPUS_DIR ?? '../shared/data', path)

/** A sandbox whose repository holds a writable copy of a part of the corpus, at `to`. */
export async function withCorpus(t, part, to, options) {
  assert.ok(existsSync(corpusPath(part)), `${corpusPath(part)} does not exist; set CORPUS_DIR`)
  const box = await sandbox(t, options)
  cpSync(corpusPath(part), join(box.repo, to), { recursive: true })
  execFileSync('chmod', ['-R', 'u+w', box.repo])
  box.commit({})
  return box
}
