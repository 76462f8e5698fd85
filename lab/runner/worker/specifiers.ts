// Specifiers through which the worker talks to its loader thread. They travel in order with its imports.

/** Followed by JSON: what is stale. It resolves to a module that is already loaded. */
export const RENEW = "hooklab-renew:";

/** Followed by a unique name that ends in `.ts`. */
export const REHEARSAL = "file:///hooklab-rehearsal/";
