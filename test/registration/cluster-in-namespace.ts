// Runs inside a network namespace: a control plane that listens on all of that namespace's addresses.
import { ControlPlane } from "../../lab/cluster/control-plane.js";
import { createAuthority } from "../../pki/authority.js";

const plane = await ControlPlane.launch({
  authority: await createAuthority(),
  flags: ["--bind-address=0.0.0.0"],
});
await plane.awaitServing();
console.log(JSON.stringify(plane.access));
process.stdin.resume().on("end", () => plane.stop());
