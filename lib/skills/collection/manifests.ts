// The folders of skills that a repository's plugins and marketplaces name.

import { join, resolve } from 'node:path'
import { statOf } from '../../core/files/paths.ts'
import { itemsOf, mappingOf } from '../../core/mapping.ts'
import { readSettings } from '../hosts/settings.ts'

/** Where hosts look for a plugin.json or a marketplace.json. */
const MANIFEST_FOLDERS = ['.claude-plugin', '.codex-plugin', '.cursor-plugin', '.github/plugin', '.agents/plugins', '.']

export const manifestsIn = (dir: string, name = 'plugin.json') =>
  MANIFEST_FOLDERS.map((folder) => join(dir, folder, name)).filter((file) => statOf(file)?.isFile())

/** `skills` is one path or a list of them. */
const pathsIn = ({ skills }: Record<string, unknown>, plugin: string) =>
  [skills].flat().flatMap((path) => (typeof path === 'string' ? resolve(plugin, path) : []))

/** What the plugin in this folder names in its own manifests. */
export const readPluginPaths = (plugin: string) =>
  manifestsIn(plugin).flatMap((file) => pathsIn(readSettings(file), plugin))

/** The folders that the repository's marketplaces name, and the `skills` folder of each plugin in them. */
export function readMarketplacePaths(root: string): string[] {
  return manifestsIn(root, 'marketplace.json').flatMap((file) => {
    const { metadata, plugins } = readSettings(file)
    const { pluginRoot } = mappingOf(metadata)
    return itemsOf(plugins)
      .map(mappingOf)
      .flatMap((entry) => {
        // Any other kind of source is another repository or a package.
        const { source: kind, path } = mappingOf(entry.source)
        const source = kind === 'local' ? path : entry.source
        if (typeof source !== 'string') return []
        const isBareName = typeof pluginRoot === 'string' && !source.startsWith('.')
        const plugin = resolve(root, isBareName ? pluginRoot : '.', source)
        const usual = [join(plugin, 'skills'), ...(statOf(join(plugin, 'SKILL.md')) ? [plugin] : [])]
        return [...usual.filter((dir) => statOf(dir)), ...pathsIn(entry, plugin), ...readPluginPaths(plugin)]
      })
  })
}
