import {
  cheat,
  exercise,
  fateOf,
  limited,
  memoryLimit,
  type Observation,
  pod,
  registerBriefly,
  type SideServer,
  startSideServer,
  testPredictions,
  webhookAt,
} from "../../lab/course/checking/index.js";
import { issueCertificate } from "../../pki/issue.js";

const HOUR_MS = 3_600_000;
const choices = ["works", "fails"];

export default exercise({
  given: [memoryLimit],
  async check(exam) {
    const { authority, certificate, methods } = exam.lab;
    let server: SideServer;
    const call = async (): Promise<Observation> => {
      const { answer, evidence } = fateOf(await exam.send("a Pod with a limit", pod([limited()])));
      return { answer: answer === "failed" ? "fails" : "works", evidence };
    };
    await testPredictions(exam, {
      openConnection: {
        question: "an expired certificate, behind a connection that is open",
        choices,
        async observe() {
          await methods.clearFaults({});
          server = await startSideServer(exam);
          await registerBriefly(exam, webhookAt(exam, { url: server.url }));
          server.keepsAlive = true;
          await call();
          server.present(
            await issueCertificate(authority, {
              hosts: [server.url],
              notAfter: new Date(Date.now() - HOUR_MS),
            }),
          );
          // The reply to this call is the connection's last.
          server.keepsAlive = false;
          return call();
        },
      },
      newConnection: { question: "an expired certificate, on a new connection", choices, observe: call },
      afterRenewal: {
        question: "a renewed certificate, with no restart",
        choices,
        observe() {
          server.present(certificate);
          return call();
        },
      },
    });
  },
  starterFails: /"openConnection".*still blank/,
  cheats: {
    "always fails": cheat(/"openConnection"; happened works/, ["answers.yaml", /works/g, "fails"]),
    "always works": cheat(/certificate has expired/, ["answers.yaml", "fails", "works"]),
  },
});
