import { remember } from '../core/lookups.ts'
import { entriesOf, shellIn } from '../core/process/git.ts'
import { perCommand } from '../core/surroundings.ts'
import type { Source } from '../scopes/setup.ts'

export interface CommittedFile {
  /** From the repository's root. */
  path: string
  mode: string
  /** The id of its content. */
  blob: string
}

const listings = perCommand(() => new Map<string, Promise<CommittedFile[]>>())

async function readListing({ repo, ref }: Source): Promise<CommittedFile[]> {
  return entriesOf(await shellIn(repo)`git ls-tree -r -z --full-tree ${ref}`).map((entry) => {
    const tab = entry.indexOf('\t')
    const [mode = '', , blob = ''] = entry.slice(0, tab).split(' ')
    return { path: entry.slice(tab + 1), mode, blob }
  })
}

/** The files of a commit, given by its id. Every eval of a suite asks for the same one. */
export const listCommit = (source: Source) => remember(listings(), source.ref, () => readListing(source))

/** A relative path and each folder above it. */
export const withFolders = (path: string) => path.split('/').map((_, at, names) => names.slice(0, at + 1).join('/'))
