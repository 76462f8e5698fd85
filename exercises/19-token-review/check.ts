import type { UserInfo } from "../../lab/authoring/index.js";
import type { KubeObject } from "../../lab/cluster/objects.js";
import { cheat, exercise, readAccess, startDirectory, webhookFile } from "../../lab/course/checking/index.js";

const review = (token: string): KubeObject => ({
  apiVersion: "authentication.k8s.io/v1",
  kind: "TokenReview",
  spec: { token },
});

export default exercise({
  objects: readAccess("ldap:developers", ["pods"]),
  code: { ...webhookFile, serve: (place) => startDirectory(place).then(() => webhookFile.serve(place)) },
  async check(exam) {
    const logins = [
      ["the login of dev1", "dev1", "sample-pw-1", "developers"],
      ["a login whose password has colons", "ops1", "sample:pw:2", "system:masters"],
    ] as const;
    for (const [what, name, password, group] of logins) {
      const { status } = await exam.admits<{ status: { user: UserInfo } }>(
        what,
        review(`ldap:${name}:${password}`),
      );
      exam.sees("username", status.user.username, `ldap:${name}`);
      exam.sees(
        "groups",
        status.user.groups?.filter((one) => one !== "system:authenticated"),
        [`ldap:${group}`],
      );
      exam.note(`${what}: ldap:${name} in ldap:${group}`);
    }
    await exam.denies("a login with the wrong password", review("ldap:dev1:not-the-password"));
    await exam.denies("a login with an empty password", review("ldap:ops1:"));
    await exam.denies("a token of another scheme", review("other:dev1:sample-pw-1"));
  },
  starterFails: /happened username: "dev1"/,
  cheats: {
    "the example's groups": cheat(/colons.*ldap:developers/, [
      "webhook.ts",
      "await groupsOf(user)",
      '["developers"]',
    ]),
    "trust every bind": cheat(/an empty password/, ["webhook.ts", 'password === ""', "false"]),
  },
});
