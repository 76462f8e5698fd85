import type { HookSpec } from "../authoring/hook-spec.js";
import { awaitBootstrap } from "../cluster/bootstrap.js";
import type { Access } from "../cluster/kubeconfig.js";
import type { Manifest } from "../cluster/objects.js";
import { type CourseMethods, courseMethods } from "../course/methods.js";
import { type DiagnosisMethods, diagnosisMethods } from "../diagnosis/methods.js";
import { type FaultMethods, faultMethods } from "../faults/methods.js";
import { type PolicyMethods, policyMethods } from "../policy/methods.js";
import type { Lab } from "../session/lab.js";
import { reportOn, type TrialReport } from "../trial/report.js";

export interface LabStatus {
  url: string;
  kubeconfig: string;
  hooks: HookSpec[];
  /** Set on the lab's own cluster. */
  access?: Access;
  /** Set on any other. */
  context?: string;
}

/** All that a running lab can be asked, by the command line and by the dashboard. */
export type ControlMethods = CourseMethods &
  DiagnosisMethods &
  FaultMethods &
  PolicyMethods & {
    /** `awaitRoles` is for acting as another user than the admin, which needs the built-in roles. */
    status(params: { awaitRoles?: boolean }): Promise<LabStatus>;
    try(params: { manifests: Manifest[]; namespace?: string }): Promise<TrialReport[]>;
  };

export function controlMethods(lab: Lab): ControlMethods {
  const { url, kubeconfig, workspace, controlPlane, context } = lab;
  return {
    async status({ awaitRoles }) {
      if (awaitRoles && controlPlane) await awaitBootstrap(lab.cluster, lab.signal);
      return { url, kubeconfig, hooks: workspace.hooks, access: controlPlane?.access, context };
    },
    async try({ manifests, namespace }) {
      const reports = await reportOn(lab, manifests, namespace);
      if (!(await lab.methods.listFaults()).mystery) return reports;
      // During a mystery drill, only what kubectl would show.
      return reports.map(({ hint, hooks, ...report }) => report);
    },
    ...faultMethods(lab),
    ...diagnosisMethods(lab),
    ...courseMethods(lab),
    ...policyMethods(lab),
  };
}
