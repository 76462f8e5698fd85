import type { AdmissionSpec, HookKind, Operation } from "./hook-spec.js";
import type {
  AdmissionHook,
  AuthenticatingHook,
  AuthenticatingOptions,
  AuthorizingHook,
  AuthorizingOptions,
  ConvertingHook,
  ConvertingOptions,
  MutatingOptions,
  ValidatingOptions,
} from "./hooks.js";
import type { CustomResource } from "./resources.js";

/** A hook that allows or denies objects. */
export function validating<
  const Name extends string = string,
  const Operations extends Operation | "*" = "CREATE" | "UPDATE",
  Rules extends AdmissionSpec["rules"] = undefined,
>(options: ValidatingOptions<Name, Operations, Rules>): AdmissionHook {
  return define("validating", options);
}

/** A hook that edits objects. The JSON Patch is computed from the edits. */
export function mutating<
  const Name extends string = string,
  const Operations extends Operation | "*" = "CREATE" | "UPDATE",
  Rules extends AdmissionSpec["rules"] = undefined,
>(options: MutatingOptions<Name, Operations, Rules>): AdmissionHook {
  return define("mutating", options);
}

/** A hook that says whose a bearer token is. */
export function authenticating(options: AuthenticatingOptions): AuthenticatingHook {
  return define("authenticating", options);
}

/** A hook that says whether a user may do something. */
export function authorizing(options: AuthorizingOptions): AuthorizingHook {
  return define("authorizing", options);
}

/** A hook that converts a custom resource between its versions. */
export function converting<Fields = Record<string, unknown>>(
  options: ConvertingOptions<Fields>,
): ConvertingHook {
  return define("converting", options);
}

/** Gives a type to an entry of `resources`: `customResource<{ spec: WidgetSpec }>("widgets.example.com")`. */
export function customResource<Fields>(name: string): CustomResource<Fields> {
  return name as CustomResource<Fields>;
}

// Definitions are checked when they are collected, where the file's name is known.
function define<Defined>(
  kind: HookKind,
  options: { name: string; path?: string; operations?: unknown },
): Defined {
  const hook = { ...options, kind, path: options?.path ?? `/${options?.name}` };
  if (Array.isArray(hook.operations) && hook.operations.includes("*")) {
    hook.operations = ["CREATE", "UPDATE", "DELETE", "CONNECT"];
  }
  return hook as Defined;
}
