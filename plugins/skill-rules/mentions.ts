import { basename, extname } from 'node:path'

const WORD = /[\w.\-/@+]+/g
const WORD_AROUND = /(?<=([\w.\-/@+]{0,300}))([\w.\-/@+]*)/y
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

/** With more files left than this, splitting the whole text into words is quicker than a search for each. */
const MAX_FILES = 100

/** The words of a text that hold one of the names, each with its offset. With no names, all of its words. */
function* wordsHolding(names: Set<string>, text: string): Generator<[string, number]> {
  if (names.size === 0) {
    for (const match of text.matchAll(WORD)) yield [match[0], match.index]
    return
  }
  for (const name of names) {
    for (let at = text.indexOf(name); at >= 0; ) {
      WORD_AROUND.lastIndex = at
      const [, before = '', rest = ''] = WORD_AROUND.exec(text) ?? []
      yield [before + rest, at - before.length]
      at = text.indexOf(name, at + Math.max(name.length, rest.length))
    }
  }
}

/** The parts of a file's path, of which a mention holds at least one. Many files share an extension. */
function namesIn(file: string): string[] {
  const extension = extname(file)
  const own = IMPORTABLE.includes(extension) ? basename(file, extension) : extension || basename(file)
  return [...file.split('/').slice(0, -1), own]
}

function* wordsIn(text: string, names: Set<string>, isCode: boolean): Generator<string> {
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

/** Tracks which bundled files are mentioned, in time that grows with the texts and not with the pairs of files. */
export function createMentions(files: string[]) {
  const unmentioned = new Set(files)
  const byWord = new Map<string, Set<string>>()
  for (const file of files)
    for (const word of wordsFor(file)) byWord.set(word, (byWord.get(word) ?? new Set()).add(file))
  // A name with a space or in another script is not one word, and is looked for whole.
  const odd = new Set(files.filter((file) => basename(file).match(WORD)?.[0] !== basename(file)))
  let sought = { files: 0, names: new Set<string>() }

  return {
    /** `self` is the file that the text is from, whose mention of itself does not count. */
    read(text: string, self?: string): void {
      if (unmentioned.size === 0) return
      const strike = (from: Set<string>, file: string) => file !== self && from.delete(file) && unmentioned.delete(file)
      if (sought.files !== unmentioned.size) {
        const names = unmentioned.size > MAX_FILES ? [] : [...unmentioned].flatMap(namesIn)
        sought = { files: unmentioned.size, names: new Set(names) }
      }
      for (const word of wordsIn(text, sought.names, IMPORTABLE.includes(extname(self ?? '')))) {
        const meant = byWord.get(word)
        if (meant) for (const file of meant) strike(meant, file)
        if (unmentioned.size === 0) return
      }
      for (const file of odd) {
        const name = basename(file)
        if (
          [name, name.normalize('NFC'), encodeURI(name), name.replaceAll(' ', '%20')].some((form) =>
            text.includes(form),
          )
        )
          strike(odd, file)
      }
    },
    unmentioned: () => [...unmentioned],
  }
}
