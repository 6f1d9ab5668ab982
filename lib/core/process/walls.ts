// Knows which folders are sandboxed. It goes by the folder, so that a process is confined whoever starts it there.

import type { ProcessRequest, SandboxRequest } from '../../../hooks/process.ts'
import { isInside } from '../files/paths.ts'
import { unique } from '../lists.ts'
import { perCommand } from '../surroundings.ts'

export type Walls = Pick<ProcessRequest, 'allowRead' | 'allowWrite' | 'hide'> & { home: string }

const wallsByFolder = perCommand(() => new Map<string, Walls>())

/** Asks for a sandbox for every process that this command starts in `folder` from now on. */
export function raiseWalls(folder: string, walls: Walls): void {
  wallsByFolder().set(folder, walls)
}

/** The request, with the walls of its folder if that has any. */
export function withWalls(request: ProcessRequest, sandbox: SandboxRequest): ProcessRequest {
  const walls = [...wallsByFolder()].find(([folder]) => isInside(folder, request.cwd))?.[1]
  if (!walls) return request
  return {
    ...request,
    env: { ...request.env, HOME: walls.home },
    allowRead: unique([...walls.allowRead, ...request.allowRead]),
    allowWrite: walls.allowWrite,
    hide: unique([...walls.hide, ...request.hide]),
    sandbox,
  }
}
