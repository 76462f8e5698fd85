import { expect, onTestFinished, test } from "vitest";
import { manifestsOf, openClinic, pod } from "./support.js";

test("doctor and why both name an admission plugin that is off", async () => {
  const { lab, store, foreign } = await openClinic({
    apiserverFlags: ["--disable-admission-plugins=ValidatingAdmissionWebhook"],
  });
  onTestFinished(() => lab.close());
  await store("validating", "ignored", [{ name: "ignored.example.com", does: "deny" }]);

  for (const methods of [lab.methods, foreign]) {
    const { findings } = await methods.doctor({});
    expect(findings).toMatchObject([{ cause: "admission-plugin-off", severity: "error" }]);
    const [report] = await methods.why({ manifests: manifestsOf(pod()) });
    expect(report).toMatchObject({
      outcome: "admitted",
      hooks: [{ called: false, excludedBy: "plugin-off" }],
    });
  }
});
