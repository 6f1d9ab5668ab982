// The names and lifetimes of what is kept in Redis.

import manifest from '../../../package.json' with { type: 'json' }

export const VERSION = manifest.version

/** Each release has a queue of its own, so a worker never gets a job that it might read wrongly. */
export const QUEUE_NAME = `jobs-${VERSION}`

/** BullMQ's keys start with it too. */
export const PREFIX = 'skillwright'

/** A command sends a job's files again if they have expired. */
export const INPUTS_KEPT_MS = 3600 * 1000

/** How long results wait for a command that was killed to be resumed. */
export const RESULTS_KEPT_MS = 7 * 24 * 3600 * 1000

export const KEYS = {
  /** A set of the workers' ids, and for each what it says of itself. That expires unless the worker renews it. */
  workers: `${PREFIX}:workers`,
  worker: (id: string) => `${PREFIX}:worker:${id}`,
  /** Exists while a worker is at this attempt. */
  attempt: (id: string) => `${PREFIX}:attempt:${id}`,
  /** A stream of what the workers say to the command that listens on a channel. */
  inbox: (channel: string) => `${PREFIX}:inbox:${channel}`,
  /** A hash of that command's reply to each attempt. It expires unless the command renews it. */
  replies: (channel: string) => `${PREFIX}:replies:${channel}`,
  input: (command: string, hash: string) => `${PREFIX}:input:${command}:${hash}`,
  output: (attempt: string, number: number, hash: string) => `${PREFIX}:output:${attempt}:${number}:${hash}`,
}

/** The field of the replies that is there while the command listens. */
export const LISTENING = 'listening'
