import { findMistake, isHookKind, type Mistake } from "./check-definition.js";
import type { HookSpec } from "./hook-spec.js";
import type { Hook } from "./hooks.js";
import { fieldsOf, typeName } from "./json.js";

export type { Hook };

/** A mistake in a webhook file. The message names the file and the cause; `fix` says what to do. */
export class DefinitionError extends Error {
  override readonly name: string = "DefinitionError";
  readonly fix: string | undefined;

  constructor(file: string, { message, fix }: Mistake) {
    super(`${file}: ${message}`);
    this.fix = fix;
  }
}

const HOW_TO_EXPORT =
  'Write `export default validating({ … })`, or export an array of hooks, with validating from "hooklab".';

/** The checked hooks that a module exports by default. */
export function collectHooks(moduleNamespace: unknown, file: string): Hook[] {
  const outer = fieldsOf(moduleNamespace).default;
  // A file outside a `"type": "module"` package is compiled to CommonJS, which adds a layer.
  const exported = fieldsOf(outer).default ?? outer;
  if (exported === undefined || (typeof exported === "object" && fieldsOf(exported).__esModule)) {
    throw new DefinitionError(file, { message: "it has no default export.", fix: HOW_TO_EXPORT });
  }
  const hooks = [exported].flat(2).map((candidate) => checkHook(candidate, file));
  if (hooks.length === 0) {
    throw new DefinitionError(file, { message: "it exports an empty array.", fix: HOW_TO_EXPORT });
  }
  checkDistinct(hooks, file);
  return hooks;
}

/** Throws if two hooks share a path, or are of one kind and share a name. `where` names their files. */
export function checkDistinct(hooks: readonly HookSpec[], where: string): void {
  const seen = new Set<string>();
  for (const { kind, name, path } of hooks) {
    const claims = {
      name: `two ${kind} hooks are named "${name}".`,
      path: `two hooks have the path "${path}".`,
    };
    for (const [option, message] of Object.entries(claims)) {
      if (seen.has(message))
        throw new DefinitionError(where, { message, fix: `Give each its own ${option}.` });
      seen.add(message);
    }
  }
}

export function specOf({ handle: _handle, ...spec }: Hook): HookSpec {
  return spec;
}

function checkHook(candidate: unknown, file: string): Hook {
  const { kind, ...options } = fieldsOf(candidate);
  if (!isHookKind(kind)) {
    const message = `its default export holds ${typeName(candidate)} that is not a hook.`;
    throw new DefinitionError(file, { message, fix: HOW_TO_EXPORT });
  }
  const mistake = findMistake(kind, options);
  if (!mistake) return candidate as Hook;
  const label = typeof options.name === "string" ? `hook "${options.name}"` : `the ${kind} hook`;
  throw new DefinitionError(file, { ...mistake, message: `in ${label}, ${mistake.message}` });
}
