import type {
  AdmissionSpec,
  AuthenticatingSpec,
  AuthorizingSpec,
  ConvertingSpec,
  Operation,
} from "./hook-spec.js";
import type {
  AdmissionRequest,
  AuthenticationRequest,
  AuthorizationRequest,
  ConversionRequest,
} from "./requests.js";
import type { Allow, Authenticated, Deny, NoOpinion } from "./verdicts.js";
import type { KubernetesObject } from "./wire.js";

type Awaitable<Result> = Result | Promise<Result>;

// biome-ignore lint/suspicious/noConfusingVoidType: a handler with no return statement must fit
type OrNothing<Result> = Result | void;

type Options<Spec> = Omit<Spec, "kind" | "path"> & {
  /** Where the hook is served. The default is `/` followed by the name. */
  path?: string;
};

interface AdmissionOptions<Name extends string, Operations extends Operation | "*">
  extends Omit<Options<AdmissionSpec>, "resources" | "operations"> {
  /** As kubectl spells them: `pods`, `deployments.apps`, `pods/ephemeralcontainers`. */
  resources?: readonly Name[];
  /** CREATE and UPDATE by default. */
  operations?: readonly Operations[];
}

/** Raw `rules` may match anything, so beside them the request has its widest type. */
type RequestFor<Name extends string, Operations extends Operation | "*", Rules> = [Rules] extends [undefined]
  ? AdmissionRequest<Name, Operations>
  : AdmissionRequest<string, Operation>;

export interface ValidatingOptions<Name extends string, Operations extends Operation | "*", Rules>
  extends Omit<AdmissionOptions<Name, Operations>, "reinvocationPolicy" | "rules"> {
  rules?: Rules;
  handle(request: NoInfer<RequestFor<Name, Operations, Rules>>): Awaitable<Allow | Deny>;
}

export interface MutatingOptions<Name extends string, Operations extends Operation | "*", Rules>
  extends Omit<AdmissionOptions<Name, Operations>, "rules"> {
  rules?: Rules;
  /** Edit `object` in place. Returning nothing allows. */
  handle(request: NoInfer<RequestFor<Name, Operations, Rules>>): Awaitable<OrNothing<Allow | Deny>>;
}

export interface AuthenticatingOptions extends Options<AuthenticatingSpec> {
  /** Deny a bad token. Throw when you cannot tell, as when the directory is down. */
  handle(request: AuthenticationRequest): Awaitable<Authenticated | Deny>;
}

export interface AuthorizingOptions extends Omit<Options<AuthorizingSpec>, "version" | "afterRbac"> {
  handle(request: AuthorizationRequest): Awaitable<Allow | Deny | NoOpinion>;
}

export interface ConvertingOptions<Fields> extends Options<ConvertingSpec> {
  /** Edit `object` in place or return a new one. Its `apiVersion` is set for you. */
  handle(request: ConversionRequest<Fields>): Awaitable<OrNothing<KubernetesObject<Fields> | Deny>>;
}

interface Handler {
  handle(request: never): unknown;
}

export type AdmissionHook = AdmissionSpec & Handler;
export type AuthenticatingHook = AuthenticatingSpec & Handler;
export type AuthorizingHook = AuthorizingSpec & Handler;
export type ConvertingHook = ConvertingSpec & Handler;

/** A spec and its handler. It is plain data, so any copy of this package can serve it. */
export type Hook = AdmissionHook | AuthenticatingHook | AuthorizingHook | ConvertingHook;
