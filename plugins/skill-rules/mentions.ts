// Finds the bundled files that no text of the skill mentions.

import { basename, extname } from 'node:path'
import { unique } from '../../lib/core/lists.ts'
import { asBytes } from '../../lib/skills/read/bundled-text.ts'

const WORD = /[\w.\-/@+]+/g
const WORD_AROUND = /(?<=([\w.\-/@+]{0,300}))([\w.\-/@+]*)/y
/** These import nothing, and a folder's name in one is most likely a part of some address. */
const DATA = ['.xml', '.xsd', '.svg', '.csv', '.tsv']
const IMPORTABLE = ['.py', '.js', '.mjs', '.cjs', '.ts', '.rb']

/** The words by which a text may mean a file: its name, its module's name, or a folder that it is in. */
function wordsFor(file: string): string[] {
  const folders = file.split('/').slice(0, -1)
  const stem = IMPORTABLE.includes(extname(file)) ? [`import:${basename(file, extname(file))}`] : []
  // "scripts" alone is an ordinary word, but "assets/fonts" is not.
  return [
    basename(file),
    ...stem,
    ...folders.flatMap((folder, at) => [`${folder}/`, ...(at > 0 ? [`${folders[at - 1]}/${folder}`] : [])]),
  ]
}

/** With more files left than this, splitting the whole text into words is quicker than a search for them. */
const MAX_FILES = 100

/** The words of a text that hold a match of `names`, each with its offset. */
function* wordsHolding(names: RegExp, text: string): Generator<[string, number]> {
  names.lastIndex = 0
  for (let match = names.exec(text); match; match = names.exec(text)) {
    WORD_AROUND.lastIndex = match.index
    const [, before = '', rest = ''] = WORD_AROUND.exec(text) ?? []
    yield [before + rest, match.index - before.length]
    names.lastIndex = match.index + Math.max(1, rest.length)
  }
}

const literal = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')

/** Matches within every word that may be the name of one of the files. */
function extensionsOf(files: Set<string>): RegExp {
  if (files.size > MAX_FILES) return new RegExp(WORD)
  return new RegExp(unique([...files].map((file) => literal(extname(file) || basename(file)))).join('|'), 'g')
}

/** Matches within every word that may mention one of the files, and within few others. */
function patternFor(files: Set<string>): RegExp {
  if (files.size > MAX_FILES) return new RegExp(WORD)
  const parts = [...files].flatMap((file) => {
    const extension = extname(file)
    const own = IMPORTABLE.includes(extension) ? basename(file, extension) : extension || basename(file)
    const folders = file.split('/').slice(0, -1)
    return [literal(own), ...folders.map((folder) => `${literal(folder)}(?!\\.?\\w)`)]
  })
  return new RegExp(unique(parts).join('|'), 'g')
}

function* wordsIn(text: string, names: RegExp, isCode: boolean): Generator<string> {
  for (const [match, index] of wordsHolding(names, text)) {
    let end = match.length
    while (match[end - 1] === '.') end--
    const parts = match.slice(0, end).split('/')
    const last = parts.at(-1) ?? ''
    yield last === '' ? `${parts.at(-2)}/` : last
    if (parts.length > 1) yield parts.slice(-2).join('/')
    // Written as a path or as code, a bare word is a folder's name.
    if (parts.length > 1 || (text[index - 1] === '`' && text[index + end] === '`')) yield `${last}/`
    if (isCode || /(from|import|-m) $/.test(text.slice(Math.max(0, index - 7), index)))
      for (const name of last.split('.')) yield `import:${name}`
  }
}

/** The ways in which a text, decoded or not, may write a name that is not one plain word. */
function spellingsOf(name: string): string[] {
  const composed = name.normalize('NFC')
  return [name, composed, asBytes(name), asBytes(composed), encodeURI(name), name.replaceAll(' ', '%20')]
}

/** Tracks which bundled files are mentioned, in time that grows with the texts and not with the pairs of files. */
export function createMentions(files: string[]) {
  const unmentioned = new Set(files)
  const byWord = new Map<string, Set<string>>()
  for (const file of files)
    for (const word of wordsFor(file)) byWord.set(word, (byWord.get(word) ?? new Set()).add(file))
  // A name with a space or in another script is not one word, and is looked for whole.
  const odd = new Set(files.filter((file) => basename(file).match(WORD)?.[0] !== basename(file)))
  let sought: { files: number; names: RegExp } | undefined

  function markMentioned(files: Set<string>, file: string, self: string | undefined): void {
    if (file === self) return
    files.delete(file)
    unmentioned.delete(file)
  }

  return {
    /** `self` is the file that the text is from, whose mention of itself does not count. */
    read(text: string, self?: string): void {
      if (unmentioned.size === 0) return
      // Made again only once half of its files are found, since compiling it takes time too.
      if (!sought || unmentioned.size <= sought.files / 2)
        sought = { files: unmentioned.size, names: patternFor(unmentioned) }
      const names = DATA.includes(extname(self ?? '')) ? extensionsOf(unmentioned) : sought.names
      for (const word of wordsIn(text, names, IMPORTABLE.includes(extname(self ?? '')))) {
        const meant = byWord.get(word)
        if (meant) for (const file of meant) markMentioned(meant, file, self)
        if (unmentioned.size === 0) return
      }
      for (const file of odd) {
        if (spellingsOf(basename(file)).some((form) => text.includes(form))) markMentioned(odd, file, self)
      }
    },
    unmentioned: () => [...unmentioned],
  }
}
