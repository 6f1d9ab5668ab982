// A site is what the jobs of one batch have in common on a worker: a copy of the repository, the history that their
// private repositories start from, and all that a command would remember, such as the secrets that it has met.
// It goes when they are done, so a worker that runs for months grows no more than a command does.

import { AsyncLocalStorage } from 'node:async_hooks'
import type { Config } from '../../hooks/config.ts'
import type { Context } from '../core/context.ts'
import { makeScratchDir } from '../core/files/scratch.ts'
import { removeTree } from '../core/files/write.ts'
import { secretsOf } from '../core/secrets/secrets.ts'
import { withSurroundings } from '../core/surroundings.ts'
import { PASSWORD_VARIABLE } from '../runs/queue/address.ts'
import type { Parcel, SentSettings, Ticket } from '../runs/queue/message-schema.ts'
import { makeFolderIn } from './folder.ts'
import { unpackRepository } from './repository.ts'
import { withSettings } from './settings.ts'
import { createShared, type Lease } from './shared.ts'

export interface Site {
  repo: Lease<string>
  dir: string
  /** The runs' TMPDIR, since agents and their CLIs leave files there. Its path is short, as a socket's must be. */
  tmp: string
  /** The worker's with the command's settings. It is a copy, since a command's secrets are kept by its config. */
  config: Config
  /** Runs `work` with the site's own environment and caches. */
  enter<T>(work: () => T): T
  /** Where warnings go that no job's context is at hand for. */
  listeners: Set<(warning: string) => void>
}

export function createSites(workerDir: string, ctx: Context) {
  // A run that could reach the queue could hand jobs to every worker.
  const { [PASSWORD_VARIABLE]: password, ...env } = ctx.env
  const repositories = createShared<string>(removeTree)
  const sites = createShared<Site>(({ repo, dir, tmp }) => {
    removeTree(dir)
    removeTree(tmp)
    repo.release()
    // The idle site keeps the one that is likely to be needed again.
    repositories.removeIdle()
  })

  function createSite(repo: Lease<string>, settings: SentSettings): Site {
    const listeners: Site['listeners'] = new Set()
    const warn = (warning: string) => ([...listeners][0] ?? ctx.log.warn)(warning)
    const tmp = makeScratchDir()
    const enter = withSurroundings({ ...env, TMPDIR: tmp }, { ...ctx.log, warn }, () => AsyncLocalStorage.snapshot())
    const config = withSettings(ctx.config, settings)
    secretsOf({ config, root: ctx.root }).learn({ env: { [PASSWORD_VARIABLE]: password } })
    return { repo, dir: makeFolderIn(workerDir), tmp, config, enter, listeners }
  }

  return {
    lease(
      { command, channel }: Ticket,
      parcel: Pick<Parcel, 'repository' | 'settings'>,
      fetchPack: (hash: string) => Promise<Buffer>,
    ) {
      const { repository: sent, settings } = parcel
      // Runs in worktrees can change the repository, so one command's copy is not another's.
      const key = `${command} ${sent?.pack} ${sent?.commit}`
      return sites.lease(`${channel} ${key}`, async () =>
        createSite(
          await repositories.lease(key, () => unpackRepository(makeFolderIn(workerDir), sent, fetchPack)),
          settings,
        ),
      )
    },
    close: sites.removeIdle,
  }
}

export type Sites = ReturnType<typeof createSites>
