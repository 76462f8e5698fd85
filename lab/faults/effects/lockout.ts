import { caBundleOf } from "../../../pki/credentials.js";
import { awaitBootstrap } from "../../cluster/bootstrap.js";
import { configurationOf, configurationsPath, type Webhook } from "../../registration/configurations.js";
import { settle } from "../../registration/settle.js";
import { findFreePort } from "../../system/free-port.js";
import type { StandingEffect } from "../effect.js";

// It reads like any other product's, because a mystery drill must not be solved by the name.
const NAME = "cluster-guard";

/** Rules that match every request. */
export const EVERYTHING: Webhook["rules"] = [
  { apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"] },
];

export const lockout: StandingEffect = async ({ lab, failurePolicy = "Fail" }) => {
  const { cluster } = lab;
  // An apiserver that cannot write its built-in roles exits.
  await awaitBootstrap(cluster, lab.signal);
  const url = `https://127.0.0.1:${await findFreePort()}/validate`;
  const body = configurationOf("validating", { name: NAME }, [
    {
      name: "guard.example.com",
      clientConfig: { url, caBundle: caBundleOf(lab.authority) },
      rules: EVERYTHING,
      failurePolicy,
      sideEffects: "None",
      admissionReviewVersions: ["v1"],
    },
  ]);
  const remove = async (): Promise<void> => {
    // The user may have deleted it already: that is the cure.
    await cluster.request("DELETE", configurationsPath("validating", NAME));
    await settle(cluster, ["validating"]);
  };
  await cluster.expect("POST", configurationsPath("validating"), { body });
  await settle(cluster, ["validating"]).catch(async (error) => {
    await remove();
    throw error;
  });
  return remove;
};
