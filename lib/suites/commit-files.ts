import { remember } from '../core/lookups.ts'
import { shellIn } from '../core/process/git.ts'
import { perCommand } from '../core/surroundings.ts'
import { type CommittedFile, listCommittedFiles } from '../scopes/git-listings.ts'
import type { Source } from '../scopes/setup.ts'

const listings = perCommand(() => new Map<string, Promise<CommittedFile[]>>())

const readListing = ({ repo, ref }: Source) =>
  listCommittedFiles(ref, async (args) => (await shellIn(repo)`git ${args}`).stdout)

/** The files of a commit, given by its id. Every eval of a suite asks for the same one. */
export const listCommit = (source: Source) => remember(listings(), source.ref, () => readListing(source))

/** A relative path and each folder above it. */
export const withFolders = (path: string) => path.split('/').map((_, at, names) => names.slice(0, at + 1).join('/'))
