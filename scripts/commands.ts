import type { Command } from "commander";

/** A command's file adds its arguments, options and action. */
export interface CommandModule {
  define(command: Command): void;
}

/** Each name is a file beside this one. Only the one that is run gets loaded, which keeps start-up short. */
export const COMMAND_GROUPS: Record<string, Record<string, string>> = {
  "Write a webhook:": {
    init: "write a working webhook with examples and a test",
    dev: "run a real apiserver that calls your webhook, and reload it on save",
    kubectl: "run kubectl against the running lab",
    try: "dry-run manifests: verdict, hooks called, patch as a diff",
    cycle: "measure the time from a save to the changed decision",
    calls: "read the call log",
    replay: "run the call log against today's code",
  },
  "Break it and find out why:": {
    fault: "inject, list or clear faults on the running lab",
    drill: "run chaos drills, or solve a hidden fault",
    doctor: "examine every webhook on the cluster",
    explain: "say what an apiserver error means",
    why: "say why each hook is or is not called for a manifest",
  },
  "Policies and the course:": {
    policy: "test, check, audit, generate and document Rego policies",
    compare: "run the same manifests through two implementations",
    learn: "take the course",
  },
  "Ship it:": {
    pki: "issue and inspect a CA and serving certificates",
    register: "register hooks by clientConfig.url",
    unregister: "remove registrations",
    serve: "run a webhook in production",
    export: "write a bundle, a Dockerfile and manifests",
  },
};

/** These work with code that imports the lab's own modules, which a bundle would hold a second copy of. */
export const UNBUNDLED: string[] = ["learn", "serve", "export"];
