export type { ModelReply } from './model-reply.ts'
export type { ModelRequest } from './model-request.ts'
export { type PluginHarness, testPlugin } from './plugin-harness.ts'
export { type ModelScript, type ScriptedModel, startScriptedModel } from './scripted-model.ts'
