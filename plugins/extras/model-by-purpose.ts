import { definePlugin } from '../../hooks/index.ts'
import { isObject, isText } from './options.ts'

/** Chooses the model by the purpose of each call. `default` serves a call that would otherwise name none. */
export function modelByPurpose(models: Record<string, string>) {
  if (!isObject(models) || !Object.values(models).every(isText)) {
    throw new TypeError("its options must map purposes to models. Write modelByPurpose({ test: 'haiku' })")
  }
  return definePlugin({
    name: 'model-by-purpose',
    apply(hooks) {
      hooks.claudePrepare.tap('model-by-purpose', (request) => {
        // A continued conversation keeps its model unless its purpose names another.
        const model = models[request.purpose] ?? request.model ?? (request.resume ? undefined : models.default)
        return { ...request, model }
      })
    },
  })
}
