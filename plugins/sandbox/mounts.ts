// Works out what a sandboxed process sees of the disk. It starts from nothing, so a secret need not be known to be hidden.

import { basename, delimiter, dirname, isAbsolute, join } from 'node:path'
import type { ProcessRequest } from '../../hooks/process.ts'
import { shippedPath } from '../../lib/core/files/package-root.ts'
import { ancestors, isInside, realPath, statOf } from '../../lib/core/files/paths.ts'
import { unique } from '../../lib/core/lists.ts'
import { homeDir } from '../../lib/core/surroundings.ts'

const SYSTEM = [
  '/usr',
  '/bin',
  '/sbin',
  '/lib',
  '/lib32',
  '/lib64',
  '/etc',
  '/opt',
  '/nix/store',
  '/sys/devices/system/cpu',
]

/** root could read these. */
const SYSTEM_SECRETS = [
  'shadow',
  'shadow-',
  'gshadow',
  'gshadow-',
  'ssh',
  'ssl/private',
  'sudoers.d',
  'environment',
].map((name) => join('/etc', name))

/** So that `chain-loader` and our other commands work in a run. */
const OWN_FILES = ['dist', 'package.json', 'skills', 'templates', 'node_modules']

type Access = 'read' | 'write' | 'hidden'

const packagesAround = (path: string) => ancestors(path).findLast((dir) => basename(dir) === 'node_modules')

/** The folders on PATH, each with the libraries that its programs load. Of a hidden checkout, only installed packages. */
function toolFolders({ env, hide }: ProcessRequest): string[] {
  const isKeptFrom = (dir: string) => hide.some((hidden) => hidden !== homeDir() && isInside(hidden, dir))
  return (env.PATH ?? '')
    .split(delimiter)
    .filter(isAbsolute)
    .flatMap((dir) => {
      if (basename(dir) === '.bin') return packagesAround(dir) ?? []
      if (isKeptFrom(dir)) return []
      const hasLibraries = basename(dir) === 'bin' && !hide.includes(dirname(dir))
      return hasLibraries ? [dir, join(dir, '../lib'), join(dir, '../pyvenv.cfg')] : [dir]
    })
}

/** A program, with the packages that it is installed among. */
const withPackages = (program: string) => [program, packagesAround(realPath(program)) ?? program]

const byDepth = (a: string, b: string) => a.split('/').length - b.split('/').length

/** The arguments of bubblewrap that mount all of it. `programs` and `readable` are visible besides. */
export function mountArgs(request: ProcessRequest, programs: string[], readable: string[]): string[] {
  const own = [...OWN_FILES.map((name) => shippedPath(name)), packagesAround(shippedPath()) ?? []].flat()
  // Where two name one path, the later wins.
  const layers: [Access, string[]][] = [
    ['read', [...SYSTEM, ...toolFolders(request), ...own, ...programs.flatMap(withPackages)]],
    ['hidden', [...SYSTEM_SECRETS, ...request.hide]],
    ['read', [...readable, ...request.allowRead]],
    ['write', request.allowWrite],
  ]
  const present = layers.flatMap(([access, paths]) => paths.filter(statOf).map((path) => ({ path, access })))
  const places = new Map(present.map(({ path, access }) => [realPath(path), access]))
  const accessAbove = (path: string) =>
    places.get(
      ancestors(path)
        .slice(1)
        .find((dir) => places.has(dir)) ?? '',
    ) ?? 'hidden'

  const mounts = [...places.keys()].sort(byDepth).flatMap((path) => {
    const access = places.get(path)
    if (access === accessAbove(path)) return []
    if (access !== 'hidden') return [access === 'write' ? '--bind' : '--ro-bind', path, path]
    return statOf(path)?.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path]
  })
  // A path that leads through a link is made again as one, so that what is hidden behind it stays so.
  const linked = unique(present.filter(({ access }) => access !== 'hidden').map(({ path }) => path)).filter(
    (path) => path !== realPath(path) && accessAbove(path) === 'hidden',
  )
  const outermost = linked.filter((path) => !linked.some((other) => other !== path && isInside(other, path)))
  const links = outermost.flatMap((path) => ['--symlink', realPath(path), path])
  return ['--dev', '/dev', '--proc', '/proc', '--tmpfs', '/tmp', ...mounts, ...links]
}
