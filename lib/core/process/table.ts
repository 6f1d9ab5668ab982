import { readdirSync, readFileSync } from 'node:fs'
import { codeOf } from '../errors.ts'

export interface ProcessRow {
  pid: number
  parent: number
  group: number
  /** Its environment at start, as far as we may read it. */
  environment: string
}

const HAS_PROC = process.platform === 'linux'

/** Among a process's flags. Most of an idle machine's processes have it, and none of those can be ours. */
const KERNEL_THREAD = 0x200000

function readProc(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1')
  } catch {
    return ''
  }
}

function readStat(pid: number): { parent: number; group: number; started: string; isKernel: boolean } | undefined {
  const stat = readProc(pid, 'stat')
  // The program's name comes first, in brackets, and may hold spaces.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  if (stat === '' || fields[0] === 'Z') return undefined
  const isKernel = (Number(fields[6]) & KERNEL_THREAD) !== 0
  return { parent: Number(fields[1]), group: Number(fields[2]), started: fields[19] ?? '', isKernel }
}

/** Tells a live process from a later one that was given its id, where the system allows. `undefined` if it is dead. */
export function processIdentity(pid: number): string | undefined {
  if (HAS_PROC) return readStat(pid)?.started
  try {
    process.kill(pid, 0)
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return undefined
  }
  return 'alive'
}

export async function listWithPs(): Promise<ProcessRow[]> {
  const { execFileSync } = await import('node:child_process')
  const table = execFileSync('ps', ['axeww', '-o', 'pid=,ppid=,pgid=,stat=,command='], { maxBuffer: 2 ** 28 })
  return [...table.toString().matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* (.*)$/gm)].map((row) => ({
    pid: Number(row[1]),
    parent: Number(row[2]),
    group: Number(row[3]),
    environment: row[4] ?? '',
  }))
}

/** Every live process. */
export async function listProcesses(): Promise<ProcessRow[]> {
  if (!HAS_PROC) return listWithPs()
  return readdirSync('/proc').flatMap((entry) => {
    const pid = Number(entry)
    const stat = Number.isInteger(pid) && readStat(pid)
    if (!stat || stat.isKernel) return []
    return [{ pid, parent: stat.parent, group: stat.group, environment: readProc(pid, 'environ') }]
  })
}
